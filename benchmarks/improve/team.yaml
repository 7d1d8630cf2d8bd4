# Vague on purpose: it does not say which desks there are.
task: "Sort this message from a customer: {{message}}"
parameters: [{name: message}]
agents: [{name: Clerk}]
steps:
  - {id: sort, instruction: "Say where it goes, in a few words.", agents: [Clerk]}
settings: {effort: quick}
