package metrics

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func split(name string, values ...string) Pair {
	p := healthy(name)
	p.Values = map[string]Pair{}
	for _, value := range values {
		p.Values[value] = healthy("")
	}
	return p
}

func seriesOf(text, name string) (lines []string) {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(line, name); found {
			lines = append(lines, strings.TrimSpace(rest))
		}
	}
	return lines
}

func TestSplitPairCountsNothingTwice(t *testing.T) {
	to := textfile(t)
	p := split("net", "acme", "", `""`, "a\nb", "\xff")
	p.Values["unread"] = Pair{}
	publish(t, to, p, healthy("plain"))
	text := read(t, to.Textfile)
	for name, want := range map[string][]string{
		"whrecon_last_run_failed": {`{pair="net"} 0`, `{pair="plain"} 0`},
		"whrecon_affected_events": {
			`{pair="plain"} 9`, `{pair="net",value="\"\""} 9`, `{pair="net",value="\"\\\"\\\"\""} 9`,
			`{pair="net",value="\"\\xff\""} 9`, `{pair="net",value="a\nb"} 9`, `{pair="net",value="acme"} 9`,
		},
	} {
		if diff := cmp.Diff(want, seriesOf(text, name)); diff != "" {
			t.Error(name, diff)
		}
	}
	for _, name := range []string{"whrecon_alerting_incidents", "whrecon_undelivered_messages", "whrecon_verified_until_timestamp_seconds"} {
		if !strings.Contains(text, name+`{pair="net"}`) || !strings.Contains(text, name+`{pair="net",value="acme"}`) {
			t.Errorf("got %v; want %s of the pair and of its values", seriesOf(text, name), name)
		}
	}

	publish(t, to, healthy("plain"), Pair{Name: "net", LastRun: p.LastRun})
	if diff := cmp.Diff(text, read(t, to.Textfile)); diff != "" {
		t.Errorf("a run that knows nothing new of the values changed them: %s", diff)
	}
}

func TestValueThatHasGoneLeavesNoSeries(t *testing.T) {
	var method, body string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		method, body = r.Method, string(text)
	}))
	defer server.Close()
	to := gateway(t, server.URL)
	to.Textfile = textfile(t).Textfile
	publish(t, to, split("net", "gone", "kept"))
	later := split("net", "kept")
	later.LastSuccess = time.Time{}
	publish(t, to, later)
	for _, text := range []string{body, read(t, to.Textfile)} {
		if method != http.MethodPut || strings.Contains(text, `value="gone"`) || !strings.Contains(text, `value="kept"`) {
			t.Errorf("got %s and\n%s", method, text)
		}
	}
}
