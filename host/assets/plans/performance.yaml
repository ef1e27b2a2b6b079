description: Measure first, then make it faster without touching the benchmark.
tasks:
  - id: measure
    desc: |
      Write a benchmark, and tests that pin the results, and profile {{sources}}.
      The goal: {{request}}
    role: performance
    files: ["{{tests}}", bench, benches, benchmarks]
    artifacts: [baseline, profile]
  - id: optimise
    desc: |
      {{request}}
      Change what the profile points at, and run the same benchmark again.
    tier: smart
    role: performance
    files: ["{{sources}}"]
    deps: [measure]
    artifacts: [before, after]
