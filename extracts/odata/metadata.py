"""The service document and $metadata, which are the same for every caller."""

from functools import cache
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from extracts.odata.schema import CUT_OFF, ENTITIES, FEEDS, NAMESPACE, Feed
from extracts.odata.terms import FUNCTIONS, Edm

_EDMX, _EDM = "http://docs.oasis-open.org/odata/ns/edmx", "http://docs.oasis-open.org/odata/ns/edm"
_CAPABILITIES = "Org.OData.Capabilities.V1"
_VOCABULARY = f"https://oasis-tcs.github.io/odata-vocabularies/vocabularies/{_CAPABILITIES}.xml"
# Left unsaid, a decimal has no places and a time no fraction of a second.
_FACETS = {Edm.DECIMAL: {"Precision": "28", "Scale": "10"}, Edm.MOMENT: {"Precision": "6"}}


def service_entries() -> list[dict[str, str]]:
    """OData lists a function here only if it has no parameters."""
    return [{"name": feed.entity_set, "kind": "EntitySet", "url": feed.entity_set} for feed in FEEDS]


@cache
def document() -> bytes:
    root = Element("edmx:Edmx", {"xmlns:edmx": _EDMX, "Version": "4.0"})
    SubElement(SubElement(root, "edmx:Reference", Uri=_VOCABULARY), "edmx:Include", Namespace=_CAPABILITIES)
    schema = SubElement(SubElement(root, "edmx:DataServices"), "Schema", xmlns=_EDM, Namespace=NAMESPACE)
    container = Element("EntityContainer", Name="Extracts")
    for feed in FEEDS:
        schema.extend((_entity_type(feed), _function(feed)))
        SubElement(container, "EntitySet", Name=feed.entity_set, EntityType=f"{NAMESPACE}.{feed.entity_type}")
        imported = {"Name": feed.function, "Function": f"{NAMESPACE}.{feed.function}", "EntitySet": feed.entity_set}
        SubElement(container, "FunctionImport", imported)
    SubElement(container, "Annotation", Term=f"{_CAPABILITIES}.BatchSupported", Bool="false")
    functions = SubElement(SubElement(container, "Annotation", Term=f"{_CAPABILITIES}.FilterFunctions"), "Collection")
    for name in ("eq", "ne", "gt", "ge", "lt", "le", "and", "or", "not", "add", "sub", "mul", "div", "mod", *FUNCTIONS):
        SubElement(functions, "String").text = name
    schema.append(container)
    indent(root)
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root)


def _entity_type(feed: Feed) -> Element:
    element = Element("EntityType", Name=feed.entity_type)
    SubElement(element, "Key").extend(Element("PropertyRef", Name=each.name) for each in feed.key)
    for each in feed.properties:
        described = {"Name": each.name, "Type": each.kind.value, "Nullable": str(each.nullable).lower()}
        SubElement(element, "Property", described | _FACETS.get(each.kind, {}))
    return element


def _function(feed: Feed) -> Element:
    element = Element("Function", Name=feed.function, IsComposable="true")
    SubElement(element, "Parameter", Name=ENTITIES, Type="Edm.String", Nullable="false")
    SubElement(element, "Parameter", Name=CUT_OFF, Type="Edm.Int32", Nullable="false")
    SubElement(element, "ReturnType", Type=f"Collection({NAMESPACE}.{feed.entity_type})", Nullable="false")
    return element
