description: Fix a bug, with a test that fails without the fix.
tasks:
  - id: fix
    desc: |
      {{request}}
      First write a test that shows the bug. Then mend its cause, wherever the same mistake was made.
    files: ["{{sources}}", "{{tests}}"]
    fails_first: true
