import pytest
from playwright.sync_api import expect
from stand_ins import load, offering

RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, client):
    """At phone width. It fails the test on a script error, or a request to another host."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", faults.append)
    local = ("http://127.0.0.1:", "data:")
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    page.goto(str(client.base_url))
    yield page
    page.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name)


def test_accept_undo_and_keep_by_keyboard_with_emoji_and_markup(page):
    box, before = page.get_by_label("Your comment"), "🙂👩‍👩‍👧 <img src=x onerror=alert(1)> Hi. "
    box.fill(before + RUDE)
    expect(page.locator("del")).to_have_text("damn")
    assert not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    def press(name):
        for _ in range(6):
            page.keyboard.press("Tab")
            if (
                page.evaluate("document.activeElement.shadowRoot?.activeElement.textContent")
                == name
            ):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach '{name}'.")

    press("Use this")
    expect(box).to_have_value(before + CIVIL)
    press("Undo")
    expect(box).to_have_value(before + RUDE)
    press("Keep my words")
    box.fill(f"{before}{RUDE} Thanks.")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")


def test_an_alternative_can_be_picked(page, serve):
    page.goto(str(serve(load(writers=[offering("The bus.", "That slow old bus.")])).base_url))
    box = page.get_by_label("Your comment")
    box.fill("🙂 Hi. The darn bus. Bye.")
    label = page.locator("fieldset label").nth(1)
    label.click()
    chosen = label.inner_text()
    button(page, "Use this").click()
    expect(box).to_have_value(f"🙂 Hi. {chosen} Bye.")


def test_it_says_what_it_cannot_rewrite_or_read(page):
    page.get_by_label("Your comment").fill("I'm going to stab you. Das ist ein sehr schönes Haus.")
    expect(page.locator(".unbarb-note")).to_contain_text(["threat", "not seem to be English"])
    expect(button(page, "Use this")).to_have_count(0)


def test_a_stale_answer_never_replaces_a_newer_one(page):
    # The first answer is held back, and cannot be aborted.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (url, { signal, ...rest }) => {
            const result = await (await real(url, rest)).json();
            if (!window.release) await new Promise((resolve) => (window.release = resolve));
            return { ok: true, json: async () => result };
        };
    }""")
    page.get_by_label("Your comment").fill(RUDE)
    page.wait_for_function("() => !!window.release")
    page.get_by_label("Your comment").fill("Good morning.")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")
    page.evaluate("async () => { release(); await new Promise((done) => setTimeout(done, 50)) }")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")


def test_the_page_shows_the_categories_and_the_presets(page):
    page.get_by_label("Your comment").fill(RUDE)
    expect(page.locator("#categories .flagged")).to_contain_text("Profanity")
    expect(page.locator(".why")).to_have_text("This has swearing in it.")
    page.get_by_label("Policy").select_option("gaming")
    expect(page.get_by_role("status")).to_have_text("No suggestions.")


def test_the_page_asks_for_a_key_and_the_api_reference_needs_no_internet(page, serve):
    page.goto(str(serve(api_key="sesame").base_url))
    page.get_by_label("Your comment").fill(RUDE)
    page.get_by_label("API key").fill("sesame")
    expect(button(page, "Use this")).to_be_visible()
    page.get_by_role("link", name="API reference").click()
    expect(page.locator(".opblock-summary-path").first).to_contain_text("/v1/rewrite")
