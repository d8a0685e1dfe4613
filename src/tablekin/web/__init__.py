"""The web explorer: parse an address, call the library, render a page or its JSON twin."""
