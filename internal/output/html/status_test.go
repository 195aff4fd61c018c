package html

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"whrecon/internal/monitor/status"
	st "whrecon/internal/monitor/status/statustest"
	"whrecon/internal/testenv/browser"
)

func statusFile(t *testing.T) string {
	t.Helper()
	s := st.New(t, "pairs: [{name: net, timezone: Europe/Berlin, split_by: sender_id, sender: {table: a}, receiver: {table: b}}]")
	s.Hours = 10 * 24
	s.Split("net", map[string][]st.Change{
		markup: {st.Outage(5, 80), st.Muted(markup + "\u202e")}, strings.Repeat("W", 500): {st.Quiet(60)}, "whole": nil,
		"acme": {st.Outage(12, 90), st.Missing(100, 3, 0), st.Missing(200, 1, 0)}, "stale": {st.Behind(30)},
	})
	pair, err := status.Reader{Store: s.Store, Trends: true, Notes: true}.Read(t.Context(), &s.Config.Pairs[0], st.Now)
	if err != nil {
		t.Fatal(err)
	}
	r := status.NewReport(st.Now, []*status.Pair{pair}, status.Everything)
	for i := 1; i < 60; i++ {
		r.Rows = append(r.Rows, r.Rows[len(r.Rows)-1])
		r.Rows[len(r.Rows)-1].Value = fmt.Sprint("partner-", i)
	}
	var page bytes.Buffer
	path := filepath.Join(t.TempDir(), "status.html")
	if err := WriteStatus(&page, r); err != nil || bytes.ContainsAny(page.Bytes(), "\u202e") || os.WriteFile(path, page.Bytes(), 0o600) != nil {
		t.Fatalf("the page was not written, or has a raw control character: %v", err)
	}
	return path
}

func TestStatusInChromium(t *testing.T) {
	tab, path := browser.Start(t), statusFile(t)
	for device, width := range map[string]int64{"desktop": desktop, "phone": phone} {
		tab.Open(t, path, width)
		saveShot(t, tab, "status-"+device)
		for selector, want := range (visible{
			"#verdict": "3 of 64 need attention", "#not_checked": "the last 31 hours are not checked", "#silent": "WWW…",
			"#alerting": "outage, 12 hours old (20251118T20)", "#alerting .line:not(.head) .span": "96.08% lost 180.00 EUR", "#muted .notes": "<script>",
		}) {
			if got := tab.Text(t, selector); !strings.Contains(got, want) {
				t.Errorf("%s: %s shows %q, want %q in it", device, selector, got, want)
			}
		}
		for claim, script := range map[string]string{
			"text stays text":              `!window.ran && !document.querySelector("body script, img, a, link, iframe, [onerror]")`,
			"the policy lets the style in": `getComputedStyle(document.body).maxWidth != "none"`,
			"the policy stops scripts":     `document.head.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"})); !window.ran`,
			"a long group is folded":       `!document.querySelector("#ok").open`,
			"only a whole day is green": `[...document.querySelectorAll("#alerting .days i")].slice(-12).map(e => e.className).join() ==
				"gap,part,full,loss1,full,full,full,loss2,full,full,loss3,part"`,
		} {
			if !browser.Run(t, tab, chromedp.Evaluate[bool](script)) {
				t.Errorf("%s: it is not so that %s", device, claim)
			}
		}
		if pixels := tab.Overflow(t); pixels > 0 {
			t.Errorf("%s: the page is %d pixels wider than the window", device, pixels)
		}
	}
}
