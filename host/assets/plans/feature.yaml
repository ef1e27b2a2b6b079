description: Build a feature with its tests, then document it.
tasks:
  - id: build
    desc: |
      {{request}}
      Build the whole feature, with tests of what it does and of how it fails.
    files: ["{{sources}}", "{{tests}}"]
    artifacts: [usage]
  - id: document
    desc: |
      Document the new feature where its users will look, with an example that works.
      The feature: {{request}}
    role: docs
    files: [README.md, docs]
    deps: [build]
