"""Plans are saved, edited and run again."""

import json

import pytest

import tablekin as tk


def test_a_saved_plan_runs_again_and_can_be_edited(example_lake, examples, tmp_path, checked):
    first, path = example_lake.assemble(examples / "university_report.csv"), tmp_path / "plan.json"
    first.plan.save(path)
    again = example_lake.assemble(plan=path)
    assert again.frame.equals(first.frame)
    assert (again.to_dicts(), again.plan) == (first.to_dicts(), first.plan)

    document = json.loads(path.read_text("utf-8"))
    document["columns"].append("Rent")
    columns = {"University": "institution", "Rent": "housing_cost"}
    document["steps"].append({"table": "2025/tuition.csv", "columns": columns, "on": ["University"]})
    path.write_text(json.dumps(document))
    edited = checked(example_lake.assemble(plan=path))
    assert edited.frame["Rent"][0] == 13000
    assert edited[6].sources[0].steps[0] == "the plan says so"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "format 2"),
        ({"colums": []}, "no field 'colums'"),
        ({"columns": "City"}, "a list of names"),
        ({"needs_target": True}, "give that target again"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"City": "City"}}]}, "Step 1 does nothing"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"Cty": "City"}, "adds_rows": True}]}, "mean 'City'"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"City": "Cty"}, "adds_rows": True}]}, "mean 'City'"),
        ({"steps": [{"table": "city_safty.csv", "columns": {"City": "City"}, "adds_rows": True}]}, "city_safety.csv"),
    ],
)
def test_a_faulty_plan_is_refused(example_lake, tmp_path, change, complaint):
    (tmp_path / "plan.json").write_text(json.dumps({"format": 1, "columns": ["City"], "steps": []} | change))
    with pytest.raises(tk.TablekinError, match=complaint):
        example_lake.assemble(plan=tmp_path / "plan.json")
