// What `host/src/views/dashboard` gives, and what the page's modules pass to each other.

type Spend = { usd: number; tokens: number; steps: number }
type Finding = { file: string; line: number | null; issue: string; is_removed?: boolean }
type FileChange = { path: string; before: string | null; after: string | null; added: number; removed: number }
type Offer = { command: string; effect: string }
type Check = {
  name: string
  status: string
  output: string
  millis: number
  tests: { passed: number; failed: string[] } | null
  detail: string | null
  is_excused: boolean
}
type Detail = { tests?: { name: string; outcome: string }[] }
type Receipt = {
  task: string
  assistants: string[]
  before: string
  after: string
  patch: FileChange[]
  checks: { name: string; command: string; status: string; tests: number | null }[]
  verdicts: { passed: boolean; model: string | null; role: string | null }[]
  waivers: { fault: string; subject: string; reason: string; is_approval: boolean }[]
  exempt: { file: string; by: string }[]
}
type Task = {
  id: string
  desc: string
  status: string
  stage: string | null
  tier: string
  role: string | null
  deps: string[]
  files: string[]
  attempts: number
  reason: string | null
  spend: Spend
  unreviewed: boolean
  set_aside: boolean
  receipt: Receipt | null
}
type Step = {
  task: string | null
  agent: string
  role: string | null
  model: string | null
  routing: string | null
  start: number
  end: number | null
  fate: string | null
  spend: Spend
}
type Attempt = {
  task: string
  tree: string
  files: FileChange[]
  checks: Check[]
  extra_runs: Record<"base" | "old_tests_on_new_code" | "new_tests_on_old_code", Check[]>
  remarks: Finding[]
  verdicts: { passed: boolean; summary: string; findings: Finding[]; specialist: string | null }[]
  failure: { fault: string; summary: string; findings: Finding[] } | null
  report: string
  passed: boolean
  waived: boolean
}
type Run = {
  id: string
  goal: string
  phase: string
  reason: string | null
  paused: boolean
  assistants: string[]
  score: number
  started_at: number
  updated_at: number
  spend: Spend
  combined: Check[]
  combined_checks: string | null
  unlanded: string | null
  tasks: Task[]
  steps: Step[]
  attempts: Attempt[]
  waiting: { kind: string; task: string | null; why: string; detail: string[]; evidence: string[]; offers: Offer[] }[]
  notices: { text: string; offers: Offer[] }[]
  refusals: { at: number; agent: string; task: string | null; rule: string; reason: string }[]
}
type Result = Spend & {
  name: string
  agent: string
  dispatches: number
  errors: number
  first_tries: number
  first_pass_rate: number | null
  median_millis: number | null
}
type Overview = {
  project: string
  /** The project's place in its repository, which ends in a slash unless it is empty. */
  folder: string
  runs: { id: string; goal: string; phase: string; started_at: number; waits: boolean; has_leftovers: boolean }[]
  older: string[]
  catches: { run: string; catch: { at: number; fault: string; task: string | null; summary: string } }[]
  insights: Spend & {
    runs: number
    outside_runs: Spend
    caught: Record<"red_checks" | "hidden_tests" | "failed_reviews" | "refused_commands" | "other", number>
    by_model: Result[]
    by_role: Result[]
  }
}
type Tree = { verified: boolean; judged_nothing: boolean; lines: string[] }

type Child = import("preact").ComponentChildren
type Loaded<T> = { value?: T; error?: string }
type Connection = { version?: string; breaks: number; lost?: { at: number; why: string } }
/** A finding, with whose it is. It `isOutdated` where another task has moved its file's lines. */
type Remark = Finding & { by: string; isOutdated?: boolean }
type Box = { id: string; x: number; y: number; width: number; height: number }
type Edge = { from: string; to: string; path: string }
type Layout = { width: number; height: number; boxes: Box[]; edges: Edge[] }
