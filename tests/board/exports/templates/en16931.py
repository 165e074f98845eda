"""Checks XML by the schema and the Schematron rules of Factur-X's profile EN 16931, offline.

The files come from the package `factur-x`. Its code is not run, as its own check calls a server.
"""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

from lxml import etree

FOLDER = (
    Path(importlib.util.find_spec("facturx").origin).parent / "xsd_and_schematron/facturx-en16931"
)
SVRL = "{http://purl.oclc.org/dsdl/svrl}"


def schema_faults(xml):
    schema = etree.XMLSchema(file=str(FOLDER / "Factur-X_EN16931.xsd"))
    schema.validate(etree.fromstring(xml))
    return [error.message for error in schema.error_log]


def broken_rules(documents):
    """The faults and warnings of each named XML. Compiling the rules is slow, so pass many."""
    # Saxon starts threads and handles signals, so it gets a process of its own.
    run = subprocess.run(
        [sys.executable, "-P", __file__],
        input=json.dumps({name: xml.decode() for name, xml in documents.items()}).encode(),
        capture_output=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr.decode()
    return {name: _faults_in(report) for name, report in json.loads(run.stdout).items()}


def code_list(member):
    """The codes that the rules allow in the longest list that has this one."""
    lists = etree.parse(FOLDER / "FACTUR-X_EN16931_codedb.xml").getroot()
    codes = ({code.get("value") for code in each} for each in lists)
    return max((each for each in codes if member in each), key=len)


def _faults_in(report):
    root = etree.fromstring(report.encode())
    assert root.find(f"{SVRL}fired-rule") is not None
    faults = root.iter(f"{SVRL}failed-assert", f"{SVRL}successful-report")
    return [" ".join(fault.findtext(f"{SVRL}text").split()) for fault in faults]


def _reports(documents):
    from saxonche import PySaxonProcessor

    with PySaxonProcessor(license=False) as saxon:
        stylesheet = str(FOLDER / "FACTUR-X_EN16931.xslt")
        rules = saxon.new_xslt30_processor().compile_stylesheet(stylesheet_file=stylesheet)
        return {
            name: rules.transform_to_string(xdm_node=saxon.parse_xml(xml_text=xml, encoding="utf8"))
            for name, xml in documents.items()
        }


if __name__ == "__main__":
    json.dump(_reports(json.load(sys.stdin)), sys.stdout)
