"""The service against OASIS's schemas and syntax cases, and against a client that others wrote."""

import os
import re
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import pytest
import requests
import xmlschema
import yaml
from django.test import Client
from odata import ODataService

from extracts.odata import metadata, syntax, views
from extracts.odata.errors import Malformed
from extracts.odata.options import Options
from tests.support.extracts_odata import Reader
from tests.support.extracts_snapshots import make_entity, make_snapshot
from tracker.common.errors import Invalid

SUPPORTED = {"filter", "select", "orderby", "top", "skip", "count", "format", "skiptoken"}
QUERIES = {"queryoptions", "systemqueryoption", "filter", "select", "orderby", "skiptoken"}
EXPRESSIONS = {"commonexpr", "boolcommonexpr", "notexpr", "isofexpr", "firstmemberexpr", "propertypathexpr"}
LITERALS = {
    "null": "NULL",
    "boolean": "BOOLEAN",
    "stringliteral": "TEXT",
    "date": "DATE",
    "datetimeoffsetvalue": "MOMENT",
    "datetimeoffsetliteral": "MOMENT",
    "datetimeoffsetvalueinurl": "MOMENT",
    "decimalvalue": "NUMBER",
    "decimalliteral": "NUMBER",
    "doublevalue": "NUMBER",
    "doubleliteral": "NUMBER",
    "int32literal": "NUMBER",
    "int64literal": "NUMBER",
}


def outside(name):
    return Path(os.environ["OUTSIDE_DATA"], "odata", name)


@pytest.mark.outside
def test_the_metadata_is_valid_by_the_oasis_schemas():
    schema = xmlschema.XMLSchema(outside("edmx.xsd"), allow="local")
    document = metadata.document().decode()
    schema.validate(document)
    assert not schema.is_valid(document.replace("<PropertyRef Name=", "<PropertyRef Title="))


def _read_query(query):
    """Checks the syntax alone, since the cases name the properties of another service."""
    options = Options.read(query.replace("+", "%2B"))
    options.allow(*(f"${name}" for name in SUPPORTED))
    options.number("$top"), options.number("$skip"), options.flag("$count")
    for name, rule in (("$filter", "expression"), ("$orderby", "orderby"), ("$select", "select")):
        if name in options.given:
            syntax.parse(rule, options.given[name], name)
    for name, text in options.aliases.items():
        syntax.parse("expression", text, name)


def _is_valid(rule, text):
    try:
        if rule in QUERIES:
            _read_query(text)
            return True
        # A "value" is as in a body, where nothing is percent-encoded.
        tree = syntax.parse("expression", text if rule.endswith("value") else unquote(text), "$filter")
    except Invalid:
        return False
    return rule in EXPRESSIONS or (tree.data == "literal" and tree.children[0].type == LITERALS[rule])


def _oasis_cases():
    """Each case's rule, its text, and whether that is valid. Of a whole address, the query is taken."""
    for case in yaml.load(outside("odata-abnf-testcases.yaml").read_bytes(), yaml.CBaseLoader)["TestCases"]:
        rule, text, valid = case["Rule"].lower(), case["Input"], "FailAt" not in case
        if rule == "odatarelativeuri" and valid and re.search(r"\?.", text):
            rule, text = "queryoptions", text.partition("?")[2]
        if rule in QUERIES | EXPRESSIONS | LITERALS.keys():
            yield rule, text, valid


def _names(query):
    return [part.partition("=")[0].strip().lower().removeprefix("$") for part in query.split("&") if part[:1] != "@"]


@pytest.mark.outside
def test_the_oasis_cases_for_what_is_supported_give_their_stated_results():
    cases = []
    for rule, text, valid in _oasis_cases():
        names = _names(text) if rule in QUERIES else []
        if not SUPPORTED.issuperset(names):
            assert not _is_valid(rule, text), text
        elif len(set(names)) < len(names):
            # The syntax allows an option twice, and the protocol does not.
            with pytest.raises(Malformed, match="more than once"):
                _read_query(text)
        else:
            cases.append((rule, text, valid))
    assert [case for case in cases if _is_valid(*case[:2]) != case[2]] == []
    assert (len(cases), sum(not valid for *_, valid in cases)) == (368, 26)


@pytest.mark.outside
def test_no_oasis_case_fails_the_server(cast):
    make_snapshot(make_entity("BR"), lots=[{"lot": "L1"}])
    reader = Reader("auditor")
    for rule, text, valid in _oasis_cases():
        if rule not in LITERALS:
            status = reader.get(f"Inventory?{text if rule in QUERIES else '$filter=' + text}").status_code
            assert status in ((200, 400, 406) if valid else (400,)), text


class InProcess(requests.adapters.BaseAdapter):
    """Hands the client's requests to Django as they would have gone on the wire."""

    def send(self, request, **options):
        answer = Client().get(request.url, headers=dict(request.headers))
        response = requests.Response()
        response.status_code, response.raw = answer.status_code, BytesIO(answer.content)
        response.headers.update(answer.headers)
        return response


def test_python_odata_reads_both_extracts_by_their_metadata(cast, monkeypatch):
    lots = [{"lot": f"L{i}", "quantity": f"{i}.5"} for i in range(5)]
    make_snapshot(make_entity("BR"), lots=lots, contracts=[{"contract": "S1", "side": "sale", "quantity": 40}])
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    session = requests.Session()
    session.mount("http://", InProcess())
    credentials = ("auditor", Reader("auditor").secret)
    service = ODataService(
        "http://testserver/odata/", reflect_entities=True, session=session, auth=credentials, quiet_progress=True
    )

    lot, contract = service.entities["Inventory"], service.entities["OpenContracts"]
    assert [each.Lot for each in service.query(lot)] == ["L0", "L1", "L2", "L3", "L4"]
    large = service.query(lot).filter(lot.Quantity > Decimal("2.5")).filter(lot.Lot.startswith("L"))
    assert [each.Quantity for each in large.order_by(lot.Quantity.desc())] == [Decimal("4.5"), Decimal("3.5")]
    assert service.query(contract).one().SourceLoadedAt.tzinfo

    arguments = {"tradingentityid": "br", "cutOffDate": 20260131}
    assert service.functions["InventoryExtract"](**arguments)[0].Quantity == Decimal("0.5")
    assert [each.SignedQuantity for each in service.functions["OpenContractsExtract"](**arguments)] == [-40]
