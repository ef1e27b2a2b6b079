description: Pin today's behaviour with tests, then restructure without touching them.
tasks:
  - id: pin
    desc: |
      Add tests that pin what {{sources}} does today, through its public interface.
      They must pass unchanged after this refactoring: {{request}}
    role: testing
    files: ["{{tests}}"]
  - id: restructure
    desc: |
      {{request}}
      Change no behaviour. The tests stay as they are.
    tier: smart
    files: ["{{sources}}"]
    deps: [pin]
