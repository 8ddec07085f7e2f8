"""Telling a page's own text from its scripts, menus and footers."""

from selectolax.lexbor import LexborNode

_NEVER_TEXT = "script, style, noscript, template, svg, iframe, select, rt, annotation"
_FURNITURE = """nav, footer, form button, [hidden], [aria-hidden=true], [role=navigation], [role=banner],
    [role=contentinfo], [role=search], [role=dialog], [style*="display:none"], [style*="display: none"],
    .navbox, .mw-editsection, .mw-jump, .mw-jump-link, .noprint, sup.reference, ol.references, .catlinks, .printfooter,
    .hatnote, .toc, #toc, .headerlink, header ul, #siteNotice"""
_LIKELY_FURNITURE = """aside, body > header, .nav, .navbar, .menu, #menu, #nav, .sidebar, #sidebar, .footer, #footer,
    .breadcrumb, .breadcrumbs, .cookie-banner, #cookie-banner, .cookie-notice, .share"""
_CONTENT = ("main, [role=main]", "article")


def own_text(body: LexborNode, whole_page: bool) -> LexborNode:
    """The element to read, with the rest taken out of it. Only a `whole_page` has menus."""
    _drop(body, body.css(f"{_NEVER_TEXT}, {_FURNITURE}" if whole_page else _NEVER_TEXT))
    if whole_page:
        body = _main_part(body)
        _drop(body, list(filter(_is_menu, body.css(_LIKELY_FURNITURE))))
    return body


def _main_part(body: LexborNode) -> LexborNode:
    for selector in _CONTENT:
        found = body.css(selector)
        if len(found) == 1 and len(found[0].text(strip=True)) > len(body.text(strip=True)) / 4:
            if found[0].css_first("h1") is None and (title := body.css_first("h1")) and found[0].first_child:
                found[0].first_child.insert_before(title)
            return found[0]
    return body


def _is_menu(node: LexborNode) -> bool:
    """What only sounds like a menu is one if it is mostly links."""
    if node.css_first("h1, table, main, article"):
        return False
    linked = sum(len(link.text(strip=True)) for link in node.css("a, button"))
    named = f"{node.attributes.get('class')} {node.id}"
    return linked >= len(node.text(strip=True)) / 3 or "footer" in named or "cookie" in named


def _drop(root: LexborNode, nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # descendants before their ancestors
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)
