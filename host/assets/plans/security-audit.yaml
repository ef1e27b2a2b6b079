description: Audit some code and write down the findings. It changes no code.
tasks:
  - id: audit
    desc: |
      Audit {{files}} for security: {{request}}
      In docs/security-audit.md, give each finding its file and line, how it is reached, its severity and its fix.
      Say what was read and found sound, and what was not read.
    tier: smart
    role: security
    files: [docs/security-audit.md]
