//! `sign` and `--signer`, and that OpenSSH and tripseal each accept what the other signs.

use serde_json::json;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use crate::pack::{assert_checks_pass, commands_under, unzipped};
use crate::seal::seal_anew;
use crate::support::export::{day_of, export};
use crate::support::mcp::Client;
use crate::support::outside::bash;
use crate::support::{Folder, Run, assert_has, assert_says};

/// A sealed file, with the keys `operator`, `owner` and `stranger`.
fn with_keys() -> Folder {
    let folder = sealed();
    for (seed, name) in (1..).zip(["operator", "owner", "stranger"]) {
        let pair = Ed25519Keypair::from_seed(&[seed; 32]);
        let key = PrivateKey::new(pair.into(), format!("{name}@example.org")).unwrap();
        folder.write(name, key.to_openssh(LineEnding::LF).unwrap());
        folder.write(
            &format!("{name}.pub"),
            key.public_key().to_openssh().unwrap(),
        );
    }
    folder
}

fn sealed() -> Folder {
    Folder::with_export(export(&day_of("A", 0, &[0, 20])), &[])
}

fn run(folder: &Folder, line: &str) -> Run {
    folder.run(&line.split(' ').collect::<Vec<_>>())
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn only_the_signers_own_key_passes() {
    let folder = with_keys();
    run(&folder, "verify --signer operator.pub").fails(4, &["there is no trips.db.sig"]);
    run(&folder, "sign --key operator").ok();
    assert_says(
        &run(&folder, "verify --signer operator.pub").ok(),
        &["Signed by operator@example.org (SHA256:"],
    );
    run(&folder, "verify --signer stranger.pub").fails(4, &["trips.db.sig is by another key"]);
    folder.write(
        "trips.db.sig",
        text(&folder, "trips.db.sig").replace('\n', "\r\n"),
    );
    run(&folder, "verify --signer operator.pub").ok();
    folder.write("trips.db.sig", "signed, honestly");
    run(&folder, "verify --signer operator.pub").fails(4, &["not an OpenSSH signature"]);
}

#[test]
fn a_file_that_was_edited_and_sealed_anew_has_lost_its_signature() {
    let folder = with_keys();
    run(&folder, "sign --key operator").ok();
    folder.edit("UPDATE meta SET value = 'someone' WHERE key = 'provider'");
    run(&folder, "sign --key operator").fails(4, &["broken"]);
    seal_anew(&folder);
    run(&folder, "verify").ok();
    for command in ["verify", "route A", "report", "pack"] {
        let refused = run(&folder, &format!("{command} --signer operator.pub"));
        assert_eq!(refused.fails(4, &["not a signature of this seal"]).out, "");
    }
}

#[test]
fn each_side_adds_its_signature_and_leaves_the_others() {
    let folder = with_keys();
    let both = "verify --signer operator.pub --signer owner.pub";
    run(&folder, "sign --key operator").ok();
    let first = folder.read("trips.db.sig");
    run(&folder, both).fails(4, &["owner.pub"]);
    for _ in 0..2 {
        assert_says(&run(&folder, "sign --key owner").ok(), &["trips.db.2.sig"]);
    }
    assert_eq!(folder.read("trips.db.sig"), first);
    assert_says(
        &run(&folder, both).ok(),
        &["Signed by operator@", "Signed by owner@"],
    );
    run(&folder, "report --output trips.db.2.sig").fails(1, &["never overwritten"]);
    run(&folder, "pack --key owner --output owner").fails(1, &["never overwritten"]);
}

#[test]
fn a_signer_is_named_only_where_it_was_checked() {
    let folder = with_keys();
    let mut client = Client::start(&folder, &["--signer", "operator.pub"]);
    assert_says(
        &client.error("describe_dataset", json!({})),
        &["not signed"],
    );
    run(&folder, "sign --key operator").ok();
    run(&folder, "sign --key stranger").ok();
    let named = json!({ "signed_by": [{ "name": "operator@example.org" }] });
    assert_has!(client.ask("describe_dataset", json!({})), { "provenance": named });
    assert_has!(folder.json(&["route", "A", "--signer", "operator.pub"]), { "provenance": named });
    run(&folder, "report --signer operator.pub").ok();
    assert_says(
        &text(&folder, "report.html"),
        &["Signed by", "operator@example.org"],
    );
    assert_says(
        &run(&folder, "config cursor --signer operator.pub").ok(),
        &["--signer", "operator.pub"],
    );

    run(&folder, "report").ok();
    let unchecked = ["verify", "route A", "route A --json"]
        .map(|line| run(&folder, line).ok())
        .concat();
    let unchecked = (unchecked + &text(&folder, "report.html")).to_lowercase();
    assert!(!unchecked.contains("signed by") && !unchecked.contains("signed_by"));
}

#[test]
fn a_key_of_the_wrong_kind_is_named_with_the_remedy() {
    let folder = with_keys();
    folder.write("empty", "# nobody\n");
    folder.write(
        "odd",
        format!("# trusted\nme restrict {}", text(&folder, "owner.pub")),
    );
    for (line, words) in [
        ("sign --key owner.pub", "is a public key"),
        ("sign --key trips.db", "ssh-keygen -t ed25519"),
        ("sign --key nowhere", "cannot read nowhere"),
        ("verify --signer owner", "is a private key"),
        (
            "verify --signer trips.csv",
            "line 1: there is no public key",
        ),
        ("verify --signer empty", "holds no Ed25519 key"),
        (
            "verify --signer odd",
            "line 2: the option \"restrict\" is unknown",
        ),
    ] {
        run(&folder, line).fails(1, &[words]);
    }
}

const SIGN: &str = r#"echo "$SEAL" | ssh-keygen -q -Y sign -f key"#;
const CHECK: &str = r#"echo "$SEAL" | ssh-keygen -Y verify -f allowed -I me@example.org -n tripseal -s trips.db.sig"#;

fn with_openssh(folder: &Folder, script: &str) -> Run {
    bash(folder, &format!("SEAL={}; {script}", folder.seal()))
}

#[test]
#[ignore = "needs ssh-keygen"]
fn openssh_and_tripseal_each_check_what_the_other_signs() {
    let folder = sealed();
    let shell = |script: &str| with_openssh(&folder, script);
    shell(
        r#"ssh-keygen -q -t ed25519 -N '' -f key; echo "me@example.org $(cat key.pub)" > allowed"#,
    )
    .ok();
    shell(&format!("{SIGN} -n git > trips.db.sig")).ok();
    run(&folder, "verify --signer key.pub").fails(4, &["namespace tripseal"]);
    shell(&format!(
        "{SIGN} -n tripseal -O hashalg=sha256 > trips.db.sig"
    ))
    .ok();
    run(&folder, "verify --signer key.pub").ok();
    shell(&format!("{SIGN} -n tripseal > trips.db.sig")).ok();
    let fingerprint = shell("ssh-keygen -l -f key.pub | cut -d ' ' -f 2").ok();
    assert_says(
        &run(&folder, "verify --signer allowed").ok(),
        &["me@example.org", fingerprint.trim()],
    );

    let theirs = text(&folder, "trips.db.sig");
    shell("rm trips.db.sig; tripseal sign --key key").ok();
    assert_eq!(text(&folder, "trips.db.sig"), theirs);
    assert_says(&shell(CHECK).ok(), &["Good \"tripseal\" signature"]);

    shell("rm trips.db.sig; ssh-keygen -q -p -a 2 -P '' -N 'open sesame' -f key").ok();
    run(&folder, "sign --key key").fails(1, &["has a passphrase"]);
    shell("echo wrong | tripseal sign --key key").fails(1, &["does not open key"]);
    for giving in ["echo open sesame |", "TRIPSEAL_PASSPHRASE='open sesame'"] {
        shell(&format!(
            "{giving} tripseal sign --key key; {CHECK}; rm trips.db.sig"
        ))
        .ok();
    }
    for kind in ["ecdsa", "rsa"] {
        shell(&format!("ssh-keygen -q -t {kind} -N '' -f {kind}")).ok();
        run(&folder, &format!("sign --key {kind}")).fails(1, &["takes Ed25519 keys"]);
        shell(&format!(r#"echo "other $(cat {kind}.pub)" >> allowed"#)).ok();
    }
    folder.write("trips.db.sig", theirs);
    run(&folder, "verify --signer allowed").ok();
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_allowed_signers_file_means_what_it_does_to_openssh() {
    let folder = with_keys();
    run(&folder, "sign --key owner").ok();
    for (options, is_allowed) in [
        ("", true),
        (r#"namespaces="git,tripseal""#, true),
        (r#"namespaces="trip*",valid-after="20200101""#, true),
        (r#"valid-before="21050101120000Z""#, true),
        (r#"namespaces="git""#, false),
        (r#"namespaces="*,!tripseal""#, false),
        (r#"valid-before="20200101""#, false),
        (r#"valid-after="210501010000""#, false),
        ("cert-authority", false),
    ] {
        let [other, own] = ["stranger.pub", "owner.pub"].map(|name| text(&folder, name));
        folder.write(
            "allowed",
            format!("# trusted\n\nother {other}\nme@example.org {options} {own}\n"),
        );
        assert_eq!(
            with_openssh(&folder, CHECK).code == Some(0),
            is_allowed,
            "{options}"
        );
        assert_eq!(
            run(&folder, "verify --signer allowed").code,
            Some(if is_allowed { 0 } else { 4 }),
            "{options}"
        );
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_time_with_no_z_is_local_and_an_unknown_key_spoils_only_its_line() {
    let folder = with_keys();
    run(&folder, "sign --key owner").ok();
    let now = chrono::Utc::now().format("%Y%m%d%H%M");
    let own = text(&folder, "owner.pub");
    // POSIX counts west: AAA+5 is five hours behind UTC.
    for (zone, option, suffix, is_allowed) in [
        ("AAA+5", "valid-before", "", true),
        ("AAA-5", "valid-before", "", false),
        ("AAA+5", "valid-after", "", false),
        ("AAA+5", "valid-after", "Z", true),
    ] {
        folder.write(
            "allowed",
            format!("new ssh-future AAAA\nme@example.org {option}=\"{now}{suffix}\" {own}\n"),
        );
        for check in [CHECK, "tripseal verify --signer allowed"] {
            let checked = with_openssh(&folder, &format!("export TZ={zone}; {check}"));
            assert_eq!(
                checked.code == Some(0),
                is_allowed,
                "{zone} {option} {checked:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ssh-keygen, sqlite3, sha256sum and unzip"]
fn a_signed_pack_shows_a_changed_script_whose_hash_was_changed_too() {
    let folder = with_keys();
    run(&folder, "pack --key operator").ok();
    assert_checks_pass(&folder);
    let commands = commands_under(&unzipped(&folder), "Who vouches for it").join("\n");
    let in_pack = |script: &str| bash(&folder, &format!("cd audit-*/; {script}"));
    bash(&folder, "unzip -q audit.zip; cp stranger.pub signer.pub").ok();
    in_pack(&commands).fails(255, &["Could not verify"]);
    folder.write("signer.pub", folder.read("operator.pub"));
    assert_eq!(
        in_pack(&commands)
            .ok()
            .matches("Good \"tripseal\" signature")
            .count(),
        2
    );
    in_pack("tripseal verify --signer ../signer.pub").ok();

    in_pack(
        "echo >> sql/seal.sql; sha256sum $(cut -c 67- SHA256SUMS) > ../sums; mv ../sums SHA256SUMS",
    )
    .ok();
    in_pack("sha256sum -c SHA256SUMS").ok();
    in_pack(&commands).fails(255, &["Could not verify"]);
}

#[test]
fn a_pack_carries_each_signature_of_its_seal_and_no_stale_one() {
    let folder = with_keys();
    run(&folder, "sign --key stranger").ok();
    run(&folder, "ingest trips.csv --threshold 5 --force").ok();
    assert_says(
        &run(&folder, "sign --key owner").ok(),
        &["not a signature of this seal: trips.db.sig"],
    );
    run(&folder, "pack --key owner").ok();
    let mut pack = crate::pack::contents(&folder);
    pack.retain(|name, _| name.ends_with(".sig"));
    assert_eq!(
        Vec::from_iter(pack.keys()),
        ["SHA256SUMS.sig", "trips.db.sig"]
    );
    assert_eq!(pack["trips.db.sig"], folder.read("trips.db.2.sig"));
}
