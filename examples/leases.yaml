format: 1
task: Compare the leases of our five shops by landlord, rent, deposit and end date.
attachments: ["*"]
agents:
  - name: Property Lawyer
    profile: You read commercial leases for a bakery chain.
    goal: Get each amount and date right.
steps:
  - id: terms
    title: Read each lease
    instruction: Read this lease.
    agents: [Property Lawyer]
    for_each: attachments
    fields:
      landlord: {type: text, question: "Which company is the landlord?"}
      rent: {type: number, question: "How many euros is the monthly rent?"}
      deposit: {type: number, question: "How many euros is the deposit?"}
      ends: {type: date, question: "On what date does the lease end?"}
