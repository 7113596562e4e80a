import shutil

import pytest

from analyses import ARCHIVE, ARTICLES


@pytest.fixture
def firefox():
    program, driver = (
        shutil.which("firefox") or shutil.which("firefox-esr"),
        shutil.which("geckodriver"),
    )
    if not (program and driver):
        pytest.skip("needs firefox and geckodriver on the PATH")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(60)
        yield browser


def test_a_text_and_a_file_from_start_to_finish(firefox, served, tmp_path):
    from selenium.webdriver import ActionChains, Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    ARCHIVE.write_csv(file := tmp_path / "archiv.csv")
    firefox.get(served)
    find("#text").send_keys(ARTICLES["text"][0])
    find("#place").click()
    assert find("#sentences mark.left").text in ARTICLES["text"][0]
    find("#file").send_keys(str(file))
    find("#start").click()
    find(".selectable").click()
    assert "Die Solidarische" in find("dialog li").text
    ActionChains(firefox).send_keys(Keys.ESCAPE).perform()
    find("body:not(:has(dialog))")
    ActionChains(firefox).send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER).perform()
    assert "Der Bewahrer" in find("dialog li").text
    firefox.refresh()
    assert find("#counts").text.startswith("18 texts, 17 with a position")
