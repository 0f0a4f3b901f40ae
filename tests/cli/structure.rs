//! The shape of the source: imports run one way, and `sql/` holds nothing idle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::repo;

/// Every file under a folder of the repository, by its path from there.
fn files(folder: &str) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in std::fs::read_dir(repo(folder)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let path = format!("{folder}/{name}");
        if Path::new(&repo(&path)).is_dir() {
            let inner = files(&path).into_iter();
            found.extend(inner.map(|(file, text)| (format!("{name}/{file}"), text)));
        } else if let Ok(text) = std::fs::read_to_string(repo(&path)) {
            found.insert(name, text);
        }
    }
    found
}

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The code of each module, without comments and unit tests.
fn modules() -> BTreeMap<Module, String> {
    let module = |(file, text): (String, String)| {
        let names = file.strip_suffix(".rs")?.split('/');
        let names = names.filter(|name| !["mod", "lib"].contains(name));
        let lines = text.split("#[cfg(test)]\nmod tests").next()?.lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        Some((
            names.map(Into::into).collect(),
            code.collect::<Vec<_>>().join("\n"),
        ))
    };
    files("src").into_iter().filter_map(module).collect()
}

/// Every path in `code`, in a `use` or not, with each `a::{b, c}` spelled out.
fn paths(code: &str) -> Vec<Vec<String>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = Vec::new();
    let mut groups: Vec<Vec<String>> = Vec::new();
    let mut path: Vec<String> = Vec::new();
    let mut rest = code;
    while let Some(start) = rest.find(|c| is_name(c) || c == '}') {
        rest = &rest[start..];
        if let Some(after) = rest.strip_prefix('}') {
            groups.pop();
            rest = after;
            continue;
        }
        let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
        rest = after;
        path.push(name.into());
        if rest.starts_with("::{") {
            groups.push(std::mem::take(&mut path));
        } else if !rest.starts_with("::") || rest.starts_with("::*") || rest.starts_with("::<") {
            found.push([groups.concat(), std::mem::take(&mut path)].concat());
        }
    }
    found.retain(|path| path.len() > 1);
    found
}

/// The module that defines what `path` names in `from`, if that is in this crate.
fn resolve(from: &Module, path: &[String], all: &BTreeMap<Module, String>) -> Module {
    let mut module = from.clone();
    for name in path {
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ => {
                module.push(name.clone());
                if !all.contains_key(&module) {
                    module.pop();
                    break;
                }
            }
        }
    }
    module
}

/// The modules from which imports lead back to themselves, by any number of steps.
fn in_cycles(all: &BTreeMap<Module, String>) -> Vec<String> {
    let imports = |(from, code): (&Module, &String)| {
        let paths = paths(code).into_iter();
        let imported = paths.map(|path| resolve(from, &path, all));
        (from.clone(), imported.filter(|to| to != from).collect())
    };
    let imports: BTreeMap<Module, BTreeSet<Module>> = all.iter().map(imports).collect();
    let leads_back = |start: &&Module| {
        let mut reached = BTreeSet::new();
        let mut waiting = Vec::from_iter(&imports[*start]);
        while let Some(module) = waiting.pop() {
            if reached.insert(module) {
                waiting.extend(&imports[module]);
            }
        }
        reached.contains(start)
    };
    let cyclic = imports.keys().filter(leads_back);
    cyclic.map(|module| module.join("::")).collect()
}

#[test]
fn no_file_imports_another_that_leads_back_to_it() {
    let mut all = modules();
    assert_eq!(in_cycles(&all), [""; 0]);

    // The check sees one that is planted.
    let dataset = all.get_mut(&vec!["store".into(), "dataset".into()]);
    *dataset.unwrap() += "\nuse crate::{answer::{context::Context}};";
    assert!(in_cycles(&all).contains(&"answer::context".into()));
}

#[test]
fn every_file_of_sql_is_run_by_the_product() {
    let code: String = modules().into_values().collect();
    let sql = files("sql");
    let named: String = sql.values().fold(code.clone(), |all, text| all + text);
    let is_included = |name: &str| {
        let name = name.trim_start_matches("common/").trim_end_matches(".sql");
        let is_whole = name.contains('/') && named.contains(&format!("{{{name}}}"));
        is_whole || named.contains(&format!("{{{name}("))
    };
    let mut idle: Vec<&String> = sql.keys().collect();
    idle.retain(|name| !code.contains(&format!("sql!(\"{name}\")")) && !is_included(name));
    // The auditor runs that one, and the tests of the seal hold the product to it.
    assert_eq!(idle, ["seal.sql"]);
}
