package statement

import (
	"fmt"
	"testing"
	"time"

	"whrecon/internal/recon"
)

// BenchmarkFiles writes more disputes than one sheet holds, for 40 partners.
func BenchmarkFiles(b *testing.B) {
	const partners, each = 40, 27_500
	for b.Loop() {
		m := newMonth(b)
		files := m.begin(b, b.TempDir())
		for i := range partners * each {
			d := m.lose(fmt.Sprintf("p%02d", i/each), fmt.Sprint(100+i%9000), fmt.Sprint(7300000000000000001+int64(i)*7919), "007")
			m.disputes = nil
			at := m.Window.Start.Add(time.Duration(i) * 2 * time.Second)
			d.States.Sender.OccurredAt = at
			d.Delivery = &recon.Delivery{Class: recon.Unanswered, Attempts: 3, Last: recon.Attempt{At: at, Answer: "503"}}
			must(b, files.Add(d))
		}
		must(b, files.Publish(b.Context(), m.statement()))
	}
}
