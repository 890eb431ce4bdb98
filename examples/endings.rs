//! Counts the replies that the rescue's filters pick, for each label.
//!
//! Reads JSON Lines of `{label, text}`: `zcat endings.jsonl.gz | cargo run --example endings`.

use std::collections::BTreeMap;

use dsh_backstop::guards::rescue::leak::leaked_call;
use dsh_backstop::guards::rescue::unfinished::announces_action;
use serde::Deserialize;

#[derive(Deserialize)]
struct Ending {
    label: String,
    text: String,
}

fn main() -> serde_json::Result<()> {
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for ending in serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter() {
        let Ending { label, text } = ending?;
        texts.entry(label).or_default().push(text);
    }
    for (label, texts) in &texts {
        let count = |filter: fn(&str) -> bool| texts.iter().filter(|text| filter(text)).count();
        let (announced, leaked) = (count(announces_action), count(leaked_call));
        let all = texts.len();
        println!("{label}: of {all}, {announced} announce an action and {leaked} leak a call");
    }
    Ok(())
}
