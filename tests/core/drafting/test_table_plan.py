from autoagents_studio.core.drafting.table_plan import TableForm, steps_of


def test_a_list_leads_with_the_column_that_names_its_thing_and_drops_those_that_nobody_asked_for():
    columns = [{"name": name, "question": "Which?"} for name in ("branch", "claim code", "amount")]
    form = TableForm(kind="list", thing="claim", only={"wanted": "open", "others": "closed"}, columns=columns)

    (step,) = steps_of(form, ["Clerk"], "List each open claim, with its branch.")

    assert [field.name for field in step.fields] == ["claim code", "branch", "status"]
    assert step.fields[-1].question == "Is it closed or open now?"
