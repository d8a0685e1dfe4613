from xml.etree import ElementTree

import pytest


@pytest.fixture(scope="session")
def parsed():
    """Parse a picture strictly, so that markup that is broken or unescaped fails."""

    def parse(markup):
        return ElementTree.fromstring(f"<root>{markup.replace('<wbr>', '').replace('<br>', '')}</root>")

    return parse
