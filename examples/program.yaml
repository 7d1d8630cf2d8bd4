format: 1
task: |-
  Write the Python module durations.py with one function, to_seconds(text).
  It reads hours, minutes and seconds: "1h30m" gives 5400, "2m" gives 120 and "45s" gives 45.
  For empty or other text, such as "soon", it raises ValueError. Deliver it with tests that pass.
agents:
  - name: Programmer
    profile: You write short, plain Python.
    goal: Deliver code that works.
    constraints: Use only the standard library.
    tools: [write_file, read_file, run_python]
  - name: Tester
    profile: You test code by running it.
    goal: Find the inputs that break it.
    constraints: Take expected values from the task, not from the code.
    tools: [write_file, read_file, run_python]
steps:
  - id: code
    title: Write the code
    instruction: Write durations.py with write_file.
    agents: [Programmer]
    expected_output: The file durations.py, and one sentence on how it works.
  - id: tests
    title: Write the tests
    instruction: Write test_durations.py with write_file. Import to_seconds from durations, and use pytest.
    agents: [Tester]
    expected_output: The file test_durations.py, with tests for three good inputs and two bad ones.
  - id: run
    title: Run and mend
    instruction: |-
      Run this with run_python: import pytest; pytest.main(["-q"])
      If a test fails, read the files, correct the fault and run it again.
    agents: [Programmer]
    needs: [code, tests]
    inputs: The two files.
    expected_output: How many tests passed and failed in the last run, and one example of use.
