description: Change a database's schema, with a second review of what could lose data.
roles:
  - name: data-safety
    for: reviewer
    reviews: [.]
    text: |
      Look only for harm to data and uptime: rows lost or changed, a long lock, code that breaks while old and new
      versions both run, and a rollback that would not work.
tasks:
  - id: migrate
    desc: |
      {{request}}
      Write the migration and the code that uses it. Test it on rows that existed before.
    tier: smart
    role: database
    files: ["{{files}}"]
    artifacts: [rollback]
