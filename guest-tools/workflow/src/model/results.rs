//! What a check and its tests came to.

#[apply(word!)]
pub enum CheckStatus {
    Passed,
    Failed,
    TimedOut,
}

#[apply(data!)]
pub struct CheckResult {
    pub name: String,
    pub status: CheckStatus,
    pub exit_code: Option<i32>,
    /// The part that tells of a failure.
    pub output: String,
    pub millis: u32,
    /// None where no results by test could be read, so that the exit code decided.
    pub tests: Option<Tally>,
    /// The key under which its `Detail` is recorded.
    pub detail: Option<String>,
    /// Whether it fails just as it did when the person waived that.
    #[serde(default)]
    pub is_excused: bool,
}

#[apply(data!)]
pub struct Tally {
    pub passed: u32,
    /// The first of those that failed.
    pub failed: Vec<String>,
    /// Whether the runner stopped at a failure, with tests still to run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

/// What is too long for the log: every test, or else the whole output of a failure.
#[apply(cases!)]
pub enum Detail {
    Tests(Vec<TestResult>),
    Output(String),
}

#[apply(data!)]
pub struct TestResult {
    pub name: String,
    pub outcome: TestOutcome,
}

#[apply(word!)]
pub enum TestOutcome {
    Passed,
    Failed,
    Skipped,
    /// A file or package that failed as a whole, as one does that can't be loaded.
    Broken,
}

impl CheckResult {
    pub fn new(name: &str, status: CheckStatus, exit_code: Option<i32>) -> Self {
        Self {
            name: name.into(),
            status,
            exit_code,
            output: String::new(),
            millis: 0,
            tests: None,
            detail: None,
            is_excused: false,
        }
    }

    pub fn passed(&self) -> bool {
        self.status == CheckStatus::Passed
    }

    pub fn is_partial(&self) -> bool {
        self.tests.as_ref().is_some_and(|it| it.is_partial)
    }

    pub fn failed_tests(&self) -> &[String] {
        self.tests.as_ref().map_or(&[], |it| &it.failed)
    }
}

impl TestOutcome {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Broken)
    }
}
