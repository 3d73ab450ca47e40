use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::commands::{Analysis, analyse, is_check};

fn analysed(command: &str) -> Analysis {
    analyse(command, Path::new("/home/dev/shop"))
}

fn assert_keys(cases: &[(&str, &str)]) {
    let key = |command| analysed(command).key.unwrap_or_default();
    let wrong = cases.iter().filter(|(command, wanted)| key(command) != wanted);
    let wrong: Vec<_> = wrong.map(|(command, wanted)| (command, wanted, key(command))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn keys_keep_what_tells_commands_apart() {
    assert_keys(&[
        ("cd app && timeout 300 npm test | tail -5", "npm test"),
        ("bash tests/run.sh hunter2", "bash tests/run.sh"),
        ("bash -x /home/dev/shop/tests/run.sh", "bash tests/run.sh"),
        ("cd \"/home/dev/shop/app\" && bash ./run.sh", "bash run.sh"),
        ("gh run watch 123", "gh run watch"),
        ("python3 -m pytest -x", "python3 pytest"),
        ("python3.12 -m http.server 8000", "python3.12 http.server"),
        (".venv/bin/python -m pytest -q tests/test_api.py", "python pytest tests/test_api.py"),
        ("python manage.py test", "python manage.py test"),
        ("uv run python -m pytest", "uv run pytest"),
        ("npx -y cypress run --spec a", "npx cypress run"),
        ("npm run test:e2e -- --headed", "npm run test:e2e"),
        ("pnpm --filter web exec vitest run", "pnpm exec vitest"),
        ("make -j 8 V=1 check", "make check"),
        ("./gradlew assembleDebug", "gradlew assembleDebug"),
        ("./scripts/e2e.sh", "e2e.sh"),
        ("start=$(date +%s); echo $((1 << 2))\nmake -j$(nproc) check", "make check"),
        ("go test -race ./...", "go test ./..."),
        ("git -C app --no-pager log origin/main", "git log"),
        ("CI=1 sudo -u web env A=/b timeout -k 5 2m cargo +nightly test 2>&1 >log", "cargo test"),
        ("(cd app; npm ci) 2>&1 | tee log", "npm ci"),
        ("cat in.json |\n node tools/load.js | sort", "node tools/load.js"),
        ("grep -r x . | head", "grep"),
        ("# why\ncargo build \\\n --release\n", "cargo build"),
        ("python3 - <<'EOF'\nprint('it\\'s')\nEOF", "python3"),
        ("git commit -m \"$(cat <<'EOF'\nDon't (ever\nEOF\n)\"", "git commit"),
    ]);
}

#[test]
fn keys_drop_what_could_be_private() {
    assert_keys(&[
        ("ssh db.example.net uptime", "ssh"),
        ("vault login hunter2", "vault"),
        ("pytest --password tests", "pytest"),
        ("bash get.example.sh", "bash"),
        ("bash example.com/install.sh", "bash"),
        ("bash \"tests/run.sh\"", "bash"),
        ("python3 ../other/run.py", "python3"),
        ("python3 /home/dev/shopping/run.py", "python3"),
        ("cd /tmp && python3 run.py", "python3"),
        ("python3 -m acme_internal", "python3"),
        ("/opt/acme/deploy.sh", ""),
        ("db.example.net", ""),
        ("hunter2", ""),
        ("DB_PASSWORD=correct horse make check", ""),
        ("DB_PASSWORD=correct make check", "make check"),
        ("make localhost:80", "make"),
        ("names=(swordfish (a)) none=(); npm test", "npm test"),
        ("(( swordfish )) && npm test", "npm test"),
        ("[[ -n $a && swordfish ]] && npm test", "npm test"),
        ("swordfish() { npm test; }", ""),
        ("cat <<EOF\n\tEOF\nswordfish\nEOF", "cat"),
    ]);
}

#[test]
fn time_that_belongs_to_no_single_command_has_no_key() {
    let unkeyed = [
        "sleep 240 && git log",
        "log=$(npm test); git status",
        "git log `sleep 240`",
        "cargo build\ncargo test",
        "curl -s x | sh",
        "for f in *; do cargo test; done",
        "bash -lc 'cargo test'",
        "npm start &",
        "(npm start) &",
        "test -d x || npm ci",
        "ls | xargs wc",
        "echo hi",
        "npm test 'unclosed",
    ];
    assert_keys(&unkeyed.map(|command| (command, "")));
}

#[test]
fn a_hidden_exit_status_is_noticed() {
    for hidden in [
        "npm test | tail",
        "npm test; echo done",
        "npm test || true",
        "npm test && echo ok || echo bad",
        "(npm test && echo ok) | tail",
        "{ npm test; } | tail",
        "! npm test",
        "npm test | tail && npm run lint",
    ] {
        assert!(analysed(hidden).piped, "{hidden}");
    }
    for heard in [
        "npm test;\n",
        "cd app; npm test && echo ok",
        "(cd app && npm test) && echo ok",
        "yes | npm test",
        "set -o pipefail; npm test | tail",
    ] {
        assert!(!analysed(heard).piped, "{heard}");
    }
}

#[test]
fn chains_give_their_checks_and_what_they_publish() {
    let chain =
        analysed("cargo fmt && cargo clippy && timeout 9 cargo test && git -C . commit -m x");
    assert_eq!(chain.checks, ["cargo clippy", "cargo test"]);
    assert_eq!((chain.key, chain.publishes, chain.under_timeout), (None, Some("commit"), true));
    let publishes = ["git commit; git push", "gh pr create", "git push --dry-run", "echo git push"]
        .map(|command| analysed(command).publishes);
    assert_eq!(publishes, [Some("push"), Some("pull request"), None, None]);
    let keys = ["python3 pytest", "bash tests/all.sh", "gh pr checks", "npx playwright install"];
    assert_eq!(keys.map(is_check), [true, true, false, false]);
}

#[test]
fn huge_and_deeply_nested_text_is_answered() {
    for piece in ["$(", "${", "\"$(", "(", "<<a ", "a|", "cat <<''"] {
        for times in [1, 48, 5000, 500_000] {
            assert!(analysed(&piece.repeat(times)).checks.is_empty());
        }
    }
    let long_document = format!("python3 <<EOF\n{}EOF", "x = 1\n".repeat(200_000));
    assert_keys(&[(&long_document, "python3")]);
}

const PRIVATE: &[&str] = &[
    "hunter2",
    "ghp_16C7e42F292c6912E7710c838347Ae178B4a",
    "AKIAIOSFODNNEXAMPLE",
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
    "sk-live-4eC39HqLyjWDarjtT1zdp7dc",
    "db.example.net",
    "files.example.sh",
    "example.net/private/setup.sh",
    "https://example.net/bin/setup.sh",
    "deploy@bastion",
    "10.20.30.40",
    "fe80::1234",
    "/srv/payroll/export.py",
    "../payroll/export.py",
    "~/payroll/export.py",
    "$HOME/payroll/export.py",
    "'tests/quoted.py'",
    "\"say \\\" quoted\"",
    "--token=swordfish",
    "--token swordfish",
];

const ORDINARY: &[&str] = &[
    "",
    "ssh",
    "vault login",
    "git push",
    "npm run",
    "make",
    "npx",
    "uv run",
    "bash",
    "python3",
    "python3 -m",
    "pytest",
    "go test",
    "docker",
    "sudo",
    "timeout 5",
    "cd",
    "&&",
    "|",
    ";",
    "-v",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_planted_reaches_a_key(
        pieces in prop::collection::vec((select(ORDINARY), prop::option::of(select(PRIVATE))), 1..4),
    ) {
        let words = pieces.iter().flat_map(|(ordinary, private)| [*ordinary, private.unwrap_or("")]);
        let analysis = analysed(&words.collect::<Vec<_>>().join(" "));
        let planted = PRIVATE.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
        for key in analysis.key.iter().chain(&analysis.checks) {
            for fragment in planted.clone().filter(|fragment| fragment.len() > 3) {
                prop_assert!(!key.contains(fragment), "{key} holds {fragment}");
            }
            prop_assert!(!key.contains("10.2") && !key.contains(" -"), "{key}");
        }
    }

    #[test]
    fn any_text_gives_a_short_plain_key_or_none(text in r#"(npm |cat |<<|\$\(|[-a(){}<>|&;'"`\\$#é \n\t]){0,24}"#) {
        let key = analysed(&text).key.unwrap_or_default();
        prop_assert!(key.len() <= 60 && key.bytes().all(|b| b.is_ascii_alphanumeric() || b" -".contains(&b)));
    }
}
