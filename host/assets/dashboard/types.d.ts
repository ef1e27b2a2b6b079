// What `guest-tools/workflow/src/views` and `host/src/views/insights.rs` give.

type Spend = { usd: number; tokens: number }
type Finding = { file: string; line: number | null; issue: string }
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
  files: { path: string; added: number; removed: number }[]
  checks: { name: string; status: string; output: string; millis: number }[]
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
  assistants: ("opencode" | "claude_code" | "mcp_client")[]
  score: number
  started_at: number
  updated_at: number
  spend: Spend
  combined_checks: string | null
  tasks: Task[]
  steps: Step[]
  attempts: Attempt[]
  waiting: { why: string; commands: string[] }[]
  waivers: { what: string; task: string | null; reason: string }[]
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
  runs: { id: string; goal: string; phase: string; started_at: number; waits: boolean }[]
  insights: { runs: number; by_model: Result[] }
}
type Child = Node | string | null | undefined | false | Child[]
