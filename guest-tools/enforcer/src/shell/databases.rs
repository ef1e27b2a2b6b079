//! Commands that drop or empty a database, which no snapshot gives back.

use workflow::paths;
use workflow::text::lists::{listed, starts_with_any};
use workflow::text::{before, words};

use crate::shell::invocation::{Invocation, Word, past_flags};

pub const WHY: &str = "drops or empties a database, and Pawl has no copy of it";

const COMMANDS: &[&str] = &[
    "dropdb",
    "pg_dropcluster",
    "pg_restore --clean",
    "mysqladmin|mariadb-admin|dbmate|migrate drop",
    "prisma migrate reset",
    "prisma db push --force-reset|--accept-data-loss",
    "supabase db reset",
    "knex migrate:rollback --all",
    "manage.py|django-admin|django flush|reset_db",
    "alembic downgrade base",
    "flyway clean",
    "liquibase drop-all|dropAll",
    "dotnet ef database drop",
    "diesel|sqlx database|db drop|reset",
    "cargo sqlx database|db drop|reset",
    "atlas schema clean",
    "mongorestore --drop",
];
/// These take the names of tasks, in any order.
const TASK_RUNNERS: &str = "rails rake mix artisan console sequelize sequelize-cli typeorm heroku \
                            npm pnpm yarn bun make just task gradle gradlew mvn mvnw";
const TASKS: &str = "db:drop db:drop:* db:reset db:reset:* db:purge db:purge:* db:migrate:reset \
                     db:truncate_all db:migrate:undo:all db:wipe db-drop db-reset drop-db reset-db \
                     ecto.drop ecto.reset migrate:fresh migrate:refresh migrate:reset schema:drop \
                     doctrine:database:drop doctrine:schema:drop pg:reset flyway:clean flywayClean";
const SERVER_CLIENTS: &str = "psql pgcli mysql mariadb mycli mongo mongosh redis-cli valkey-cli \
                              clickhouse-client cockroach sqlcmd cqlsh";
/// What runs a script or a package's program that it is given first.
const LAUNCHERS: &str = "python python3 php ruby node pnpm yarn bun sail";

pub fn wipes(invocation: &Invocation) -> bool {
    let program = invocation.program();
    let arguments = invocation.arguments();
    // In a container, the command starts somewhere after the container's name.
    let starts = match program {
        _ if listed(LAUNCHERS, program) => vec![past_flags(arguments, "")],
        "docker" | "docker-compose" | "podman" | "kubectl" | "oc" => {
            let is_verb = |word: &Word| listed("exec run", &word.text);
            let first = arguments
                .iter()
                .position(is_verb)
                .map_or(usize::MAX, |at| at + 2);
            (first..arguments.len())
                .filter_map(|at| arguments.get(at..))
                .collect()
        }
        _ => Vec::new(),
    };
    let inner = |words: &[Word]| Invocation {
        input: invocation.input.clone(),
        ..Invocation::new(words.into(), None)
    };
    (is_wipe(invocation) || starts.into_iter().any(|it| is_wipe(&inner(it))))
        && !invocation
            .options()
            .any(|it| listed("--help --dry-run", &it.text))
        && !is_for_tests(invocation)
}

fn is_wipe(invocation: &Invocation) -> bool {
    let program = invocation.program();
    let is_task = |word: &Word| {
        TASKS
            .split(' ')
            .any(|it| paths::name_matches(it, &word.text))
    };
    let is_kept = |file: &&Word| {
        let mut found = invocation.locate(file).into_iter();
        found.any(|it| it.exists && !it.is_temporary && !paths::is_within(&it.path, ".pawl"))
    };
    let is_client = listed(SERVER_CLIENTS, program)
        || (listed("sqlite3 duckdb", program)
            && invocation.operands("").first().is_some_and(is_kept));
    COMMANDS.iter().any(|it| invocation.matches(it))
        || (listed(TASK_RUNNERS, program) && invocation.arguments().iter().any(is_task))
        || (is_client && statements(invocation).any(|it| is_destructive(&it)))
}

/// Those in its arguments and its input, in lower case.
fn statements(client: &Invocation) -> impl Iterator<Item = String> {
    let value = |word: &Word| match word.text.strip_prefix('-') {
        Some(long) if long.starts_with('-') => {
            long.split_once('=').unwrap_or_default().1.to_owned()
        }
        Some(short) => short.chars().skip(1).collect(),
        None => word.text.clone(),
    };
    let texts = client
        .arguments()
        .iter()
        .map(value)
        .chain(client.input.clone());
    texts.flat_map(|text| {
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("--"));
        let script = Vec::from_iter(lines).join(" ").to_lowercase();
        Vec::from_iter(script.split(';').map(String::from))
    })
}

fn is_destructive(statement: &str) -> bool {
    let mut words = statement.split_whitespace();
    match (words.next().unwrap_or_default(), words.next()) {
        ("drop", Some(what)) => listed("database schema table keyspace owned", what),
        ("truncate", Some(_)) | ("flushall" | "flushdb", _) => true,
        _ => statement.contains(".dropdatabase(") || statement.contains(".drop()"),
    }
}

/// A test suite's own database is made to be dropped.
fn is_for_tests(invocation: &Invocation) -> bool {
    let is_environment = |setting: &str| {
        let (name, value) = setting.split_once('=').unwrap_or_default();
        name.to_lowercase().ends_with("env") && listed("test testing", value)
    };
    let is_named = |word: &Word| {
        let name = before(
            word.text.rsplit([' ', '/', '=']).next().unwrap_or_default(),
            [';', '?'],
        );
        let is_table = words(&word.text)
            .iter()
            .any(|it| listed("table truncate", it));
        !is_table
            && (name.ends_with("_test")
                || starts_with_any(name, "test_")
                || name.ends_with(":test"))
    };
    let mut arguments = invocation.arguments().iter();
    invocation.assigns.iter().any(|it| is_environment(it))
        || arguments.any(|it| is_environment(&it.text) || is_named(it))
}
