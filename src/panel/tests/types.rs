//! Keeps `panel/generated.ts` equal to the endpoints' types, and to the words and constants that the page shares.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use crate::decision::{Action, Cost, Decision, Followed, Guard, Mode, NoAnswer, Reason, word};
use crate::files::MAX_TEXT_BYTES;
use crate::guards::limits::Limit;
use crate::language::Language;
use crate::panel::control::{Control, ControlRequest};
use crate::panel::trial::TrialRequest;
use crate::panel::{Answer, Call, Output, Polled, Refusal, Worded, declare_endpoints, feed};
use crate::replay::report::{Trouble, TurnResult};
use crate::settings::PASS_MARK;
use crate::settings::changes::HEADLESS_OPT_IN;
use crate::testing::expect_generated;

const MARK: &str = "// The rest is generated from src/panel/ by `UPDATE_DOCS=1 cargo test`.\n";

/// The page gets each reason with its wording, so it needs no list of them.
impl TS for Reason {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &Config) -> String {
        Self::inline(config)
    }

    fn inline(_: &Config) -> String {
        "{ guard: Guard, reason: string, }".into()
    }

    fn inline_flattened(config: &Config) -> String {
        Self::inline(config)
    }
}

pub struct Types {
    config: Config,
    declarations: BTreeMap<String, String>,
    endpoints: String,
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only a type of our own has a place to be exported to.
        if T::output_path().is_none() {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration =
            format!("\n{docs}export {}\n", T::decl(&self.config)).replace(" \n", "\n");
        match self
            .declarations
            .insert(T::ident(&self.config), declaration.clone())
        {
            Some(known) => assert_eq!(known, declaration, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

impl Types {
    pub(in crate::panel) fn endpoint<I: TS + 'static, O: Output<Value: TS + 'static>>(
        &mut self,
        name: &str,
        _: fn(Call, I) -> Answer<O>,
    ) {
        self.add::<I, O::Value>(name);
    }

    fn add<I: TS + 'static, O: TS + 'static>(&mut self, name: &str) {
        self.visit::<I>();
        self.visit::<O>();
        let (input, output) = (I::name(&self.config), O::name(&self.config));
        self.endpoints += &format!("  {name}: [input: {input}, output: {output}]\n");
    }
}

/// The English and the Chinese for each fixed word.
fn wording<T: Copy + Serialize>(all: &[T], describe: fn(T, Language) -> &'static str) -> Value {
    let both = |item| json!([describe(item, Language::En), describe(item, Language::Zh)]);
    let words = all.iter().map(|&item| (word(item), both(item)));
    words.collect::<Map<_, _>>().into()
}

fn constants() -> String {
    let stepping_in: Vec<_> = Action::ALL
        .iter()
        .filter(|action| action.steps_in())
        .collect();
    let constants = [
        ("GUARDS", json!(Guard::ALL)),
        ("GUARD_WORDS", wording(Guard::ALL, Guard::describe)),
        ("MODES", json!(Mode::ALL)),
        ("MODE_WORDS", wording(Mode::ALL, Mode::describe)),
        ("ACTIONS", json!(Action::ALL)),
        ("ACTION_WORDS", wording(Action::ALL, Action::describe)),
        ("ACTIONS_THAT_STEP_IN", json!(stepping_in)),
        (
            "TURN_RESULT_WORDS",
            wording(TurnResult::ALL, TurnResult::describe),
        ),
        ("TROUBLE_WORDS", wording(Trouble::ALL, Trouble::describe)),
        (
            "NO_ANSWER_WORDS",
            wording(NoAnswer::ALL, NoAnswer::describe),
        ),
        ("LIMIT_WORDS", wording(Limit::ALL, Limit::describe)),
        ("FOLLOWED", json!(Followed::ALL)),
        ("FOLLOWED_WORDS", wording(Followed::ALL, Followed::describe)),
        ("PASS_MARK", json!(PASS_MARK)),
        ("MAX_ROWS", json!(feed::MAX_ROWS)),
        ("MAX_TEXT_BYTES", json!(MAX_TEXT_BYTES)),
        ("HEADLESS_OPT_IN", json!(HEADLESS_OPT_IN)),
    ];
    let line = |(name, value)| format!("\nexport const {name} = {value} as const\n");
    constants.map(line).concat()
}

#[test]
fn the_pages_generated_types_are_current() {
    let mut types = Types {
        config: Config::new().with_large_int("number"),
        declarations: BTreeMap::new(),
        endpoints: String::new(),
    };
    declare_endpoints(&mut types);
    types.add::<TrialRequest, Option<Worded<Decision>>>("trial");
    types.add::<ControlRequest, Polled<Control>>("control");
    types.visit::<(Refusal, Cost, Mode)>();

    let endpoints = format!("\nexport interface Endpoints {{\n{}}}\n", types.endpoints);
    let declarations: String = types.declarations.into_values().collect();
    let text = [constants(), endpoints, declarations].concat();
    expect_generated("panel/generated.ts", MARK, &text);
}
