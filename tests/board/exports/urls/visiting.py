from tests.pdfs import text_of

HTML = {"Content-Type": "text/html"}
SCRIPT = {"Content-Type": "text/javascript"}


def page(html, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, HTML | named, html.encode()


def app(script, **headers):
    """A page whose script can `show` text, and `get` an address as text or else "refused"."""
    helpers = """const show = (...words) => document.body.append(words.join(' ') + ' ');
        const get = (...given) => fetch(...given).then(it => it.text(), () => 'refused');"""
    return page(f"<!doctype html><body><script type=module>{helpers}{script}</script>", **headers)


def redirect(to, status=302, **headers):
    return page("", status, Location=to, **headers)


def export(user, url, **members):
    return user.post("/api/exports", json={"url": url, **members})


def visit(user, url, **members):
    """The PDF's text, and the warnings by their addresses."""
    response = export(user, url, **members)
    assert response.status_code == 200, response.text
    warnings = user.job(response.headers["Tympan-Job"])["details"]["warnings"]
    return " ".join(text_of(response.content).split()), {
        warning["url"]: warning for warning in warnings
    }


def cookies_at(host, path):
    """Those of the last request for the path."""
    return set(filter(None, host.asked(path)[-1].get("Cookie", "").split("; ")))
