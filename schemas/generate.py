"""Write schemas/ and the table in docs/variables.md from `mevid.model.schema`."""

import json
from pathlib import Path

import numpy as np

from mevid.evidence.least_squares.objective import FORMS
from mevid.model.kinds import KINDS
from mevid.model.schema import (
    DERIVED,
    INDEXES,
    PROVENANCE,
    RUN_BETA,
    VARIABLES,
    Method,
    fit,
    integrated,
    nested,
    power_posterior,
)
from mevid.model.version import FORMAT_VERSION

ROOT = Path(__file__).parent.parent
ALL = VARIABLES | {"run_beta": RUN_BETA}
REQUIRED = {name: (*PROVENANCE, *kind.required) for name, kind in KINDS.items()}
NUMBER, TEXT = {"type": ["number", "null"]}, {"type": "string"}
INTEGER, BOOLEAN = {"type": "integer"}, {"type": "boolean"}
METHOD = {"enum": [method.label for method in Method]}


def array_of(items):
    return {"type": "array", "items": items}


def record(required, optional=None, closed=True):
    properties = required | (optional or {})
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return schema | {"additionalProperties": not closed}


def numbers(names):
    return dict.fromkeys(names.split(), NUMBER)


def dataset_schema():
    """Of `Dataset.to_dict(data=False)`. Users may add variables and attributes of their own."""

    def described(name, variable):
        shapes = {variable.dims_for(kind) for kind in KINDS.values()}
        shapes |= {("tstep",)} if name == "beta" else set()
        dtype = "^(object|str|<U)" if variable.dtype is object else np.dtype(variable.dtype).name
        attrs = {key: TEXT for key, value in variable.attrs.items() if isinstance(value, str)}
        parts = {
            "dims": {"enum": sorted(map(list, shapes))},
            "dtype": TEXT | {"pattern": dtype},
            "attrs": record(attrs, closed=False),
        }
        return {"description": variable.long_name} | record(parts, closed=False)

    variable = {name: {"$ref": f"#/$defs/{name}"} for name in ALL}
    attrs = {
        "Conventions": {"const": "CF-1.11"},
        "kind": {"enum": list(REQUIRED)},
        "mevid_format": {"const": FORMAT_VERSION},
        **dict.fromkeys(("title", "source", "date_created", "history"), TEXT),
    }
    coordinates = {"run", "beta", "parameter", "integration", "fit_parameter"}
    by_kind = [
        {
            "if": {"properties": {"attrs": {"properties": {"kind": {"const": kind}}}}},
            "then": {
                "properties": {
                    "coords": {"required": [name for name in names if name in coordinates]},
                    "data_vars": {"required": [name for name in names if name not in coordinates]},
                }
            },
        }
        for kind, names in REQUIRED.items()
    ]
    parts = {
        "attrs": record(attrs, closed=False),
        "coords": record({}, {n: v for n, v in variable.items() if n in coordinates}, False),
        "data_vars": record({}, {n: v for n, v in variable.items() if n not in coordinates}, False),
    }
    definitions = {name: described(name, one) for name, one in ALL.items()}
    return record(parts, closed=False) | {"allOf": by_kind, "$defs": definitions}


def show_schema():
    documented = numbers("log_evidence std beta") | {
        "tstep": INTEGER,
        "differences": array_of(record({"cause": TEXT, "size": NUMBER})),
    }
    columns = ["log_evidence_harmonic", *(name for k in KINDS.values() for name in k.columns)]
    per_run = {
        name: NUMBER | ({"description": VARIABLES[name].long_name} if name in VARIABLES else {})
        for name in columns
    }
    per_run |= numbers("log_evidence error") | {
        "reliable": BOOLEAN,
        "refined_parameters": TEXT,
    }
    required = numbers("log_evidence error lower_bound beta spread") | {
        "kind": {"enum": list(REQUIRED)},
        "runs": INTEGER,
        "method": METHOD,
        "reliable": BOOLEAN,
        "warnings": array_of(TEXT),
        "estimates": array_of(record({"method": METHOD} | numbers("log_evidence error spread"))),
        "per_run": array_of(
            record(dict.fromkeys(("run", "source", "source_format"), TEXT), per_run)
        ),
        "metadata": {"type": "object", "additionalProperties": TEXT},
        "history": array_of(TEXT),
        "parameters": array_of(record({"name": TEXT} | numbers("mean sd lower upper best"))),
    }
    in_mode = array_of(record({"name": TEXT} | numbers("mean sd")))
    optional = {"documented": record(documented), "noise_sigma": array_of(NUMBER)}
    optional |= {
        "noise_sigma_error": array_of(NUMBER),
        "covariance": array_of(array_of(NUMBER)),
        "modes": array_of(record({"share": NUMBER, "parameters": in_mode})),
        "fit_effective_draws": NUMBER,
        "fit_reliable": BOOLEAN,
        "objective": {"enum": list(FORMS)},
        "objective_from": {"enum": ["option", "settings", "assumed"]},
        "runs_alone": record(
            numbers("log_evidence error off_by") | {"method": METHOD, "reliable": BOOLEAN}
        ),
        "integrations": array_of(
            record(
                {"command": TEXT, "groups": TEXT}
                | dict.fromkeys(("seed", "evaluations", "batches"), INTEGER)
            )
        ),
    }
    optional |= numbers("log_evidence_stepping_stones log_evidence_path_sampling")
    return record(
        required,
        optional | numbers("log_evidence_harmonic r_hat ess_bulk ess_folded bridge_offset"),
    )


def compare_schema():
    model = numbers(
        "log_evidence error lower_bound beta log_bayes_factor log_bayes_factor_error "
        "prior_probability probability probability_error log_evidence_harmonic "
        "log_bayes_factor_harmonic"
    )
    model |= {"name": TEXT, "method": METHOD, "reliable": BOOLEAN, "verdict": TEXT}
    model |= {"parameter_count": {"type": ["integer", "null"]}, "noise_sigma": array_of(NUMBER)}
    return record(
        {"models": array_of(record(model | {"warnings": array_of(TEXT)})), "verdict": TEXT}
    )


def example_cdl():
    """The header of a computed archive of fx.txt files."""
    names = [
        *REQUIRED["least_squares"],
        "relative_log_z",
        "reduction_version",
        "ndata",
        "weight",
        "volume",
        "volume_given",
        "objective_option",
        "exchangeable",
    ]
    chains_only = {"burn_in", "log_evidence_harmonic", "effective_draws", "refined_parameters"}
    chains_only |= {n for n in VARIABLES if n.startswith(("joint_", "bridge_", "ess_", "r_hat"))}
    others_only = {*chains_only, "mirror_gain", "effective_parameters", *integrated.VARIABLES}
    others_only |= {*nested.VARIABLES, *(name for name in fit.VARIABLES if "noise" not in name)}
    others_only |= set(power_posterior.VARIABLES)
    names += [n for n, v in VARIABLES.items() if v.stage in DERIVED and n not in others_only]
    types = {
        float: "double",
        bool: "byte",
        object: "char",
        np.int8: "byte",
        np.int32: "int",
        np.int64: "int64",
    }
    sizes, body = {"run": 4, "tstep": 51, "dataset": 1}, []
    for name in names:
        variable = VARIABLES[name]
        dims, attrs = list(("tstep",) if name == "beta" else variable.dims), variable.attrs
        if variable.dtype is object:
            dims.append(f"{name}_characters")
            sizes[dims[-1]], attrs["_Encoding"] = 64, "utf-8"
        shape = "(" + ", ".join(dims) + ")" if dims else ""
        body.append(f"\t{types[variable.dtype]} {name}{shape} ;")
        for key, value in attrs.items():
            shown = json.dumps(value) if isinstance(value, str) else ", ".join(map(str, value))
            body.append(f"\t\t{name}:{key} = {shown} ;")
    body += ["\tint tstep(tstep) ;", f'\t\ttstep:long_name = "{INDEXES["tstep"]}" ;']
    attrs = {"Conventions": "CF-1.11", "kind": "least_squares", "mevid_format": FORMAT_VERSION}
    return "\n".join(
        [
            "netcdf example {",
            "dimensions:",
            *(f"\t{dim} = {size} ;" for dim, size in sizes.items()),
            "variables:",
            *body,
            "\n// global attributes:",
            *(f"\t\t:{key} = {json.dumps(value)} ;" for key, value in attrs.items()),
            "}\n",
        ]
    )


def variables_page():
    titles = {
        "ingest": "From `ingest`",
        "option": "What `compute` was given",
        "integrate": "From `integrate`",
        "compute": "From `compute`, for each run",
        "pool": "From `compute`, over all runs",
    }
    lines = [
        "# Variables\n",
        "Generated by `make schemas`. A dataset has only the variables that its sources allow.",
        "Only ODAT-SE and SMC runs have the dimension `tstep`.",
    ]
    for stage, title in titles.items():
        lines += [
            f"\n## {title}\n",
            "| variable | dimensions | meaning | method |",
            "|---|---|---|---|",
        ]
        lines += [
            f"| `{name}` | {', '.join(v.dims)} | {v.long_name} | {v.method} |"
            for name, v in ALL.items()
            if v.stage == stage
        ]
    return "\n".join(lines) + "\n"


def generated():
    def as_json(title, schema):
        head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
        return json.dumps(head | schema, indent=1) + "\n"

    return {
        "schemas/dataset.schema.json": as_json(
            "mevid dataset, as Dataset.to_dict(data=False)", dataset_schema()
        ),
        "schemas/show.schema.json": as_json("mevid show --json", show_schema()),
        "schemas/compare.schema.json": as_json("mevid compare --json", compare_schema()),
        "schemas/example.cdl": example_cdl(),
        "docs/variables.md": variables_page(),
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text)
