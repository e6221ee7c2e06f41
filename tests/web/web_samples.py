"""Made-up inputs for the service's tests."""

NOTE = "s/p CABG, admitted with dyspnea. No pneumothorax. "
MARKUP = (
    '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>no</b> fever &amp; edema'
)
TOKEN = "a-token-that-is-long-enough"


def pdf_of(*pages, padding=0):
    """Pages of 612 by 792 points with their text from (72, 72), and `padding` unused bytes."""

    def stream(content):
        return b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content)

    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        stream(b"x" * padding),
    ]
    for page in pages:
        lines = b" T* ".join(b"(%s) Tj" % line.encode() for line in page.split("\n"))
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R" % (len(objects) + 2)
            + b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            stream(b"BT /F 12 Tf 16 TL 72 720 Td %s ET" % lines),
        ]
    size = len(objects) + 1
    pdf, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % size
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return (
        pdf + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(pdf))
    )


class Held:
    """Keeps a page's requests to one route waiting, so that a test can answer them in any order."""

    def __init__(self, page, path):
        self._page, self._routes = page, []
        page.route(f"**/v1/{path}", lambda route: self._routes.append(route))
        # A reply can already be on its way when its request is given up.
        page.evaluate("() => { AbortController.prototype.abort = () => {}; }")

    def __getitem__(self, number):
        for _ in range(1000):
            if number < len(self._routes):
                return self._routes[number]
            self._page.wait_for_timeout(20)
        raise AssertionError(f"request {number} was never made")

    def answer(self, number):
        """Returns once the page has had the reply."""
        route = self[number]
        route.fulfill(response=route.fetch())
        route.request.response().finished()
        self._page.evaluate("() => new Promise((done) => setTimeout(done, 50))")
