//! The audit trail as the endpoints read it, off dsh's event loop.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::Call;
use crate::audit::file::AuditFile;
use crate::audit::history::{Filter, History, Inherited};
use crate::audit::index::Index;
use crate::audit::recent::Recent;
use crate::replay::place;

/// What has been read so far, which every open page shares.
#[derive(Default)]
pub struct Cache {
    index: Mutex<Index>,
    /// By conversation. It never changes once the log is there.
    inherited: Mutex<HashMap<String, Vec<Inherited>>>,
}

pub struct AuditReader {
    cache: Arc<Cache>,
    home: PathBuf,
    audit: Option<AuditFile>,
    recent: Recent,
}

impl AuditReader {
    pub fn of(Call { panel, engine, .. }: &Call) -> Self {
        Self {
            cache: Arc::clone(&panel.cache),
            home: engine.home.clone(),
            audit: engine.audit().cloned(),
            recent: engine.recent.clone().unwrap_or_default(),
        }
    }

    /// First reads about `budget` bytes that are new to it.
    pub fn read<T>(&self, budget: u64, work: impl FnOnce(&History) -> T) -> T {
        let mut index = (self.cache.index.lock()).unwrap_or_else(PoisonError::into_inner);
        let look = (self.audit.as_ref()).map(|audit| index.catch_up(audit, budget));
        work(&History::new(look.unwrap_or_default(), &self.recent))
    }

    /// `filter`, also taking what its conversation inherited.
    pub fn with_inherited(&self, mut filter: Filter) -> Filter {
        let Some(session) = &filter.session else {
            return filter;
        };
        let mut known = self
            .cache
            .inherited
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(session) {
            match place::inherited(&self.home, session) {
                // A new conversation has no log yet.
                Err(place::Fault::NotFound) => return filter,
                inherited => known.insert(session.clone(), inherited.unwrap_or_default()),
            };
        }
        filter.inherited.clone_from(&known[session]);
        filter
    }
}
