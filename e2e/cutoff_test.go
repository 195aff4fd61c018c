package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// before returns a DSN whose nth query for a task waits for some work.
func (w *warehouse) before(nth int32, task string, work func()) string {
	w.t.Helper()
	dsn, err := url.Parse(w.ReaderHTTPDSN)
	must(w.t, err)
	forward, once := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: dsn.Host}), sync.OnceFunc(work)
	var seen atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Query().Get("query_id"), "-"+task) && seen.Add(1) >= nth {
			once()
		}
		forward.ServeHTTP(answer, request)
	}))
	w.t.Cleanup(server.Close)
	dsn.Host = server.Listener.Addr().String()
	return dsn.String()
}

// A row that lands during the drill of an old day is left out, with no second attempt.
func TestARowLandsInAQuietWindow(t *testing.T) {
	t.Parallel()
	kept, lost := sale("kept", noon), sale("lost", noon)
	again, replay := kept, lost
	again.Recorded, replay.Recorded, replay.ID = time.Now(), time.Now(), "another"
	stray := sale("stray", noon)
	stray.Recorded = time.Now()
	update := kept.next("approved", time.Now())
	for name, c := range map[string]struct {
		task           string
		sent, received []row
		want           findings
	}{
		"an update at the receiver first":   {"totals", nil, []row{update}, findings{Missing: 1}},
		"a copy on both sides":              {"totals", []row{again}, []row{again}, findings{Missing: 1}},
		"another ID before IDs are counted": {"repeats", nil, []row{stray}, findings{Missing: 1}},
		"a copy between two rungs":          {"anti_join", nil, []row{again}, findings{Missing: 1}},
		"a replay of the lost event":        {"twins", nil, []row{replay}, findings{Rekeyed: 1}},
	} {
		// A large window is first counted without the cutoff.
		for _, largeRows := range []string{"1", "100"} {
			t.Run(name+", large from "+largeRows, func(t *testing.T) {
				t.Parallel()
				w := newWarehouse(t)
				w.pair([]row{kept, lost}, []row{kept})
				rep := w.drill(drill{env: []string{"WHRECON_SHORTCUT_ROWS=" + largeRows}, dsn: w.before(1, c.task, func() {
					for table, rows := range map[string][]row{"sent": c.sent, "received": c.received} {
						if len(rows) > 0 {
							w.insert(table, standard, rows...)
						}
					}
				})}).finds(c.want)
				equal(t, "rows", []int{rep.Totals.Sender.Rows, rep.Totals.Receiver.Rows}, []int{2, 1})
				spared := largeRows == "1" && c.task != "totals"
				equal(t, "the receiver's totals have the cutoff", strings.Contains(rep.steps("totals")[1].SQL, "recorded_at"), !spared)
				equal(t, "attempts", rep.Trail[len(rep.Trail)-1].Attempt, 1)
			})
		}
	}
}
