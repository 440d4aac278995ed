"""The script on another site, which has a strict Content-Security-Policy and hostile CSS."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect
from stand_ins import load

MODULES = Path(__file__).with_name("node_modules")
RUDE, CIVIL = "The darn bus is late.", "The bus is late."
FORM = """<form><label>Comment <textarea name="comment" data-unbarb {}></textarea></label>
<button id="post">Post</button></form>"""
CSS = "button, input { all: unset } del, p { display: none } .unbarb { --unbarb-accent: #060 }"
LISTENING = """window.events = [];
for (const name of ["shown", "accepted", "kept", "error"])
  addEventListener(`unbarb:${name}`, (event) => events.push([name, event.detail]));
addEventListener("submit", (event) => events.push(["posted"]) && event.preventDefault());
addEventListener("securitypolicyviolation", (event) => { throw Error(event.violatedDirective) });"""

expect.set_options(timeout=20_000)


class Site(SimpleHTTPRequestHandler):
    def end_headers(self):
        sources = "default-src 'none'; style-src 'self'; img-src 'self'"
        local = "http://127.0.0.1:*"
        self.send_header(
            "Content-Security-Policy", f"{sources}; script-src {local}; connect-src {local}"
        )
        super().end_headers()

    def log_message(self, *_):
        pass


def writer(sentences):
    return [
        [s.replace("darn ", "").replace("Clown!", ""), s.replace("darn", "very very")]
        for s in sentences
    ]


@pytest.fixture
def visit(browser, serve, tmp_path):
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=tmp_path))
    threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
    origin, faults = f"http://127.0.0.1:{site.server_port}", []
    api = serve(load(writers=[writer]), api_key="sesame", origins=[origin], keyless=True)
    page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True)
    page.on("pageerror", faults.append)

    def visit(body, *libraries, script=""):
        if libraries and not MODULES.exists():
            pytest.skip("npm has not installed tests/server/package.json.")
        code = [*((MODULES / name).read_text("utf-8") for name in libraries), LISTENING, script]
        tag = '<script src="https://unbarb.example/unbarb.js" defer></script>'
        html = f"""<!doctype html><html lang="en"><title>Forum</title><meta charset="utf-8">
            <link rel="stylesheet" href="site.css"><main><h1>Forum</h1>{body}</main>
            {tag * ("unbarb.js" not in body)}<script src="site.js" defer></script>"""
        html = html.replace("https://unbarb.example", str(api.base_url))
        for name, text in {
            "index.html": html,
            "site.css": CSS,
            "site.js": ";\n".join(code),
        }.items():
            (tmp_path / name).write_text(text, "utf-8")
        page.goto(origin)
        return page

    yield visit
    page.close()
    site.shutdown()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name)


def test_the_manuals_page_works_as_written_and_nothing_moves(visit):
    manual = (Path(__file__).parents[2] / "docs/comment-box.md").read_text("utf-8")
    assert "unbarb serve --origin https://forum.example --keyless" in manual
    page = visit(re.search(r"(?s)```html\n(.*?)```", manual)[1])
    box, post = page.locator("textarea"), button(page, "Post").bounding_box()
    box.press_sequentially(RUDE)
    expect(page.locator("del")).to_be_visible()
    place = button(page, "Use this").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(place["x"] + 20, place["y"] + 20)
    expect(box).to_have_value(CIVIL)
    assert button(page, "Post").bounding_box() == post
    assert page.evaluate("[...new FormData(document.forms[0]).keys()]") == ["comment"]
    box.press("Control+z")
    expect(box).to_have_value(RUDE)
    expect(button(page, "Use this")).to_have_css("background-color", "rgb(0, 102, 0)")
    detail = {"sentences": 1, "categories": ["profanity"]}
    assert page.evaluate("events") == [["shown", detail], ["accepted", detail]]


def test_a_panel_comes_and_goes_with_its_box(visit):
    page = visit("")
    page.evaluate("(html) => (document.querySelector('main').innerHTML = html)", FORM.format(""))
    expect(page.locator(".unbarb")).to_have_count(1)
    page.evaluate(
        "Unbarb.attach(document.querySelector('textarea'), { strings: { accept: 'Ja' } })"
    )
    page.locator("textarea").fill(RUDE)
    expect(button(page, "Ja")).to_have_count(1)
    page.evaluate("document.querySelector('textarea').value = ''")
    expect(button(page, "Ja")).to_have_count(0)
    page.evaluate("document.querySelector('textarea').remove()")
    expect(page.locator(".unbarb")).to_have_count(0)


def test_each_sentence_has_its_choice_and_a_kept_one_stays_kept(visit):
    page = visit(FORM.format(""))
    box = page.locator("textarea")
    box.fill(f"🙂 {RUDE} Clown! The darn door")
    page.get_by_role("checkbox").nth(2).uncheck()
    box.press_sequentially(" here")
    button(page, "Use this").click()
    expect(box).to_have_value(f"🙂 {CIVIL} The darn door here")
    box.press_sequentially(" is stuck.")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")
    box.press_sequentially(" A darn shame")
    button(page, "Keep my words").click()
    box.press_sequentially(", that")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")
    box.press_sequentially(" I stab you.")
    expect(page.get_by_role("status")).to_contain_text("a threat")


def test_a_row_a_hidden_box_and_a_cloned_form_each_get_a_fitting_panel(visit):
    page = visit(FORM.format("hidden"), script='document.forms[0].style.display = "flex"')
    expect(page.locator(".unbarb")).to_be_hidden()
    page.evaluate("""() => {
        const copy = document.forms[0].cloneNode(true);
        copy.querySelector("textarea").hidden = false;
        document.querySelector("main").append(copy);
    }""")
    expect(page.locator(".unbarb")).to_have_count(2)
    assert page.locator(".unbarb").last.bounding_box()["width"] > 300


def test_what_is_not_offered(visit):
    page = visit(FORM.format('maxlength="60" data-unbarb-self-harm="We are here."'))
    box, status = page.locator("textarea"), page.get_by_role("status")
    for text, expected in [
        (f'> {RUDE}\n\nShe said "the darn bus" to me.', "No suggestions."),
        ("I want to darn vanish. The darn bus.", "We are here."),
        ("I will stab you.", "Please check this yourself. This reads as a threat."),
    ]:
        box.fill(text)
        expect(status).to_have_text(expected)
        expect(button(page, "Use this")).to_have_count(0)
    box.fill(RUDE.ljust(59))
    expect(button(page, "Use this")).to_be_visible()
    expect(page.get_by_role("radio")).to_have_count(0)  # The longer version would not fit.
    box.evaluate("(box) => (box.readOnly = true)")
    expect(button(page, "Use this")).to_have_count(0)


def test_a_service_that_hangs_never_blocks_posting(visit):
    page = visit(FORM.format(""), script="Unbarb.configure({ timeout: 1500 })")
    page.route("**/v1/rewrite", lambda route: None)
    page.locator("textarea").fill(RUDE)
    expect(page.get_by_text("Checking…")).to_be_visible()
    page.locator("#post").click()
    expect(page.get_by_role("status")).to_contain_text("not available")
    assert [event[0] for event in page.evaluate("events")] == ["posted", "error"]


def test_an_editable_element_keeps_its_formatting_and_its_quotes(visit):
    inside = "<blockquote>A darn quote.</blockquote><div>The darn <b>bus</b>.</div>"
    inside += "<div>A darn tram.</div>"
    page = visit(f'<div id="box" contenteditable data-unbarb>{inside}</div>')
    button(page, "Use this").click()
    civil = inside.replace("The darn ", "The ").replace("darn tram", "tram")
    assert page.locator("#box").inner_html().replace("&nbsp;", " ") == civil
    page.keyboard.press("Control+z")
    expect(button(page, "Use this")).to_be_visible()
    assert page.locator("#box").inner_html() == inside


def test_nothing_is_offered_while_an_input_method_composes(visit):
    page = visit(FORM.format(""))
    page.locator("textarea").fill(RUDE)
    expect(button(page, "Use this")).to_be_visible()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    page.wait_for_timeout(600)
    expect(button(page, "Use this")).to_have_count(0)
    keyboard.send("Input.insertText", {"text": "你"})
    button(page, "Use this").click()
    expect(page.locator("textarea")).to_have_value(f"{CIVIL}你")


FRAMEWORKS = {
    "react": (
        ["react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"],
        """const h = React.createElement;
        ReactDOM.createRoot(app).render(h(() => {
          const [value, set] = React.useState("");
          const onChange = (event) => set(event.target.value);
          return h("div", {}, h("textarea", { value, onChange, "data-unbarb": "" }),
            h("output", {}, value), h("button", { id: "clear", onClick: () => set("") }, "Clear"));
        }))""",
    ),
    "vue": (
        ["vue/dist/vue.runtime.global.prod.js"],
        """const text = Vue.ref("");
        const box = { "data-unbarb": "", "onUpdate:modelValue": (value) => (text.value = value) };
        Vue.createApp(() => [
          Vue.withDirectives(Vue.h("textarea", box), [[Vue.vModelText, text.value]]),
          Vue.h("output", text.value),
          Vue.h("button", { id: "clear", onClick: () => (text.value = "") }, "Clear"),
        ]).mount("#app")""",
    ),
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_frameworks_state_follows(visit, name):
    libraries, script = FRAMEWORKS[name]
    page = visit('<div id="app"></div>', *libraries, script=script)
    page.locator("textarea").press_sequentially(RUDE)
    button(page, "Use this").click()
    expect(page.locator("output")).to_have_text(CIVIL)
    page.keyboard.press("Control+z")
    expect(page.locator("output")).to_have_text(RUDE)
    expect(button(page, "Use this")).to_be_visible()
    page.locator("#clear").click()
    expect(button(page, "Use this")).to_have_count(0)


def test_axe_finds_nothing(visit):
    page = visit(FORM.format(""), "axe-core/axe.min.js")
    page.locator("textarea").fill(f"{RUDE} I will stab you. A darn shame.")
    expect(page.get_by_role("status")).to_contain_text(f"A more civil version: {CIVIL}")
    found = page.evaluate("axe.run({ preload: false })")
    assert [fault["id"] for fault in found["violations"]] == [] and found["passes"]
