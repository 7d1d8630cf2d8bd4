format: 1
task: |-
  Write a decision memo: should our 12-person company buy a help desk tool or build one?
  Buy: 900 a month, ready in 2 weeks. Customer data goes to the vendor, and the price is fixed for one year only.
  Build: 30,000 once and 300 a month, ready in 4 months. It takes one of our three engineers off the product.
  We plan three years ahead. Customers already complain about slow replies.
agents:
  - name: Finance Lead
    profile: You compare costs.
    goal: Get the most for the money.
    constraints: Show each sum. Use only the figures given.
  - name: Engineering Lead
    profile: You have built and bought internal tools.
    goal: Protect the product and the customers' data.
    constraints: Say so when you disagree.
  - name: Memo Writer
    profile: You write memos that get a decision.
    goal: Put the recommendation first.
    constraints: Add no new figures.
steps:
  - id: costs
    title: Compare the costs
    instruction: Work out what each option costs over 36 months.
    agents: [Finance Lead]
    expected_output: Two totals with their sums, and which is cheaper.
  - id: risks
    title: Weigh the risks
    instruction: Name the two largest risks of each option, and a way to reduce each.
    agents: [Engineering Lead]
    expected_output: Four bullet points.
  - id: decide
    title: Agree on a choice
    instruction: Choose to buy or to build. Say what would change your mind.
    agents: [Finance Lead, Engineering Lead]
    needs: [costs, risks]
    inputs: The totals and the risks.
    expected_output: One choice, three reasons, and one condition for thinking again.
  - id: memo
    title: Write the memo
    instruction: Write the memo for the company's founders.
    agents: [Memo Writer]
    needs: [costs, risks, decide]
    inputs: The choice, both totals and the main risks.
    expected_output: About 200 words, with the headings Recommendation, Costs, Risks and Next step.
