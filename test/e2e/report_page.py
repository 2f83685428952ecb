"""Drives page.html and moved.html of report-page.sh in Chromium."""
import os
import re
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import TimeoutException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait


def rows(grid, selector=".row:not(.head)"):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(row => [...row.children].map(cell => "
        "cell.textContent).join('|')).join('\\n')", f"#{grid} {selector}")


def chosen(grid):
    return rows(grid, ".chosen")


def element(name):
    return browser.find_element(By.ID, name)


def sees(read, pattern):
    try:
        WebDriverWait(browser, 20, 0.05).until(lambda _: re.search(pattern, read()))
    except TimeoutException:
        raise AssertionError(f"/{pattern}/ is not in:\n{read()}") from None


def press(title):
    browser.find_element(By.XPATH, f"//button[starts-with(., '{title}')]").click()


def open_list(title):
    press(title)
    sees(lambda: browser.find_element(By.CSS_SELECTOR, "[aria-pressed=true]").text, title)


def search(text):
    element("search").send_keys(Keys.CONTROL, "a")
    element("search").send_keys(text or Keys.BACKSPACE)


def is_in_view(selector):
    return browser.execute_script(
        "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
        "return document.elementFromPoint(box.left + 20, box.top + 10)?.closest(arguments[0]) != null", selector)


def check_lists():
    sees(lambda: rows("list"), r"^8.33%\|mended\|text::parse\(int\)\|a<b>&.cc:5.*\n5.00%\|lost\|</script><img")
    assert (browser.title, element("matched").text) == ("app.prof: profmend report", "11.7%")
    assert not browser.find_elements(By.TAG_NAME, "img") and rows("list").count("\n") < 100
    sees(lambda: rows("details"), r"200\|6\|\|call flush\(\)\|→ [01]\.\d+\|3\|7\|call flush\(\)")
    element("only-lost").click()
    sees(lambda: element("details").text, "No location was lost")
    element("only-lost").click()
    search("FILLER4999")
    sees(lambda: rows("details"), r"1\|9\|\|call absent4999\|lost")
    sees(lambda: element("facts").text, r"Lost\s+1 samples, 0.02% of all: no function")
    sees(lambda: element("found").text, "^1 of 5,003")
    search("is like it filler17")
    sees(lambda: element("found").text, "^111 of 5,003")
    search("nowhere")
    sees(lambda: element("list").text, "Nothing in this list matches")
    search("")
    open_list("Renamed")
    sees(lambda: rows("list"), r"^8.33%\|text::parse\(int\)\|text::parse\(long\)\|[0-9.]+$")
    open_list("Pre-inlined")
    sees(lambda: element("list").text, "No call was pre-inlined")


def check_address():
    open_list("Losses")
    search("filler")
    press("Function")
    element("list").send_keys(Keys.END, Keys.ARROW_UP)
    sees(lambda: chosen("list"), r"\|filler998\|")
    address = browser.current_url
    browser.get("about:blank")
    browser.get(address)
    sees(lambda: chosen("list"), r"\|filler998\|")
    assert element("search").get_attribute("value") == "filler" and is_in_view("#list .chosen")
    element("list").send_keys(Keys.HOME, Keys.PAGE_DOWN, Keys.PAGE_DOWN)
    sees(lambda: chosen("list"), r"\|filler10\d\d?\|")
    assert is_in_view("#list .chosen")
    open_list("Files")
    browser.back()
    sees(lambda: chosen("list"), r"\|filler10\d\d?\|")


def check_moved():
    sees(lambda: element("views").text, r"Files 3\s.*\s.*\sRenamed 0\sNew symbol 3")
    open_list("Files")
    sees(lambda: rows("list"), r"^[0-9.]+%\|[0-9.]+%\|.*\|3\|src/lib/new.c\n")
    sees(lambda: rows("details"), r"^[0-9.]+%\|lost\|gone\|")
    sees(lambda: element("found").text, "3 of 3, with 100.0% of the samples")
    open_list("Folders")
    sees(lambda: rows("list"), r"(?m)\|100.00%\|.*\|src/$")
    open_list("Promoted")
    sees(lambda: chosen("details"), "indirect call")

    open_list("New symbol")
    search("helper")
    sees(lambda: rows("details"), r"\|123456\|")
    assert browser.execute_script("return [...document.querySelectorAll('#details .row > *')]"
                                  ".every(cell => cell.scrollWidth <= cell.clientWidth)")
    browser.execute_script("document.getElementById('details').scrollTop = 1300")
    element("details").send_keys(Keys.ARROW_DOWN)
    assert is_in_view("#details .chosen") and int(element("details").get_property("scrollTop")) > 1200

    browser.set_window_size(500, 800)
    browser.execute_script("scrollTo(0, 0)")
    element("list").send_keys(Keys.ARROW_DOWN)
    assert is_in_view("#details")


options = webdriver.ChromeOptions()
for argument in ("--headless", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,900",
                 f"--user-data-dir={Path.cwd()}/browser", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
    options.add_argument(argument)
with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as browser:
    browser.get(Path("page.html").resolve().as_uri())
    check_lists()
    check_address()
    browser.get(Path("moved.html").resolve().as_uri())
    check_moved()
    errors = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    assert not errors, errors
