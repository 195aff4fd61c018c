package terminal

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	redrawEvery = 100 * time.Millisecond
	eraseLine   = "\r" + ansi.EraseLineRight
)

var activities = map[recon.Task]string{
	recon.TaskInspect:     "Reading the tables' columns",
	recon.TaskWatermark:   "Finding the watermark",
	recon.TaskNullTimes:   "Counting rows with no time",
	recon.TaskCardinality: "Sampling types and versions",
	recon.TaskDelay:       "Measuring the window's delays",
	recon.TaskTotals:      "Rung 1: totals",
	recon.TaskRepeats:     "Looking for duplicates",
	recon.TaskUnkeyed:     "Counting rows with no ID",
	recon.TaskHours:       "Rung 2: hours",
	recon.TaskCells:       "Rung 3: type and GEO",
	recon.TaskSources:     "Rung 4: sources",
	recon.TaskPack:        "Rung 5: IDs",
	recon.TaskSuperseded:  "Rung 5: IDs",
	recon.TaskAntiJoin:    "Rung 5: IDs",
	recon.TaskLookUp:      "Confirming the IDs",
	recon.TaskTwins:       "Looking for replays",
	recon.TaskStages:      "Reading the stages of the funnel",
	recon.TaskRetention:   "Checking TTL and deleted rows",
	recon.TaskAttempts:    "Rung 6: delivery log",
	recon.TaskCoverage:    "Rung 6: the log's coverage",
	recon.TaskUnmapped:    "Counting unmapped statuses",
	report.TaskBlocks:     "Hashing the IDs into blocks",
	report.TaskHashes:     "Listing the hashes that differ",
	recon.TaskEvidence:    "Collecting evidence for causes",
}

// Progress keeps one live line on a terminal. It is safe for concurrent use,
// and a nil Progress shows nothing.
type Progress struct {
	mu   sync.Mutex
	text string
	stop func()
}

// StartProgress draws on w until Stop. Work that ends at once draws nothing.
func StartProgress(w io.Writer, activity string) *Progress {
	quit, done := make(chan struct{}), make(chan struct{})
	p := &Progress{text: activity, stop: sync.OnceFunc(func() { close(quit); <-done })}
	go func() {
		defer close(done)
		p.draw(w, quit)
	}()
	return p
}

func (p *Progress) draw(w io.Writer, quit <-chan struct{}) {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	tick := time.NewTicker(redrawEvery)
	defer tick.Stop()
	for n := 0; ; n++ {
		select {
		case <-quit:
			fmt.Fprint(w, eraseLine)
			return
		case <-tick.C:
			p.mu.Lock()
			text := p.text
			p.mu.Unlock()
			// A line that wrapped on a narrow terminal could not be erased.
			fmt.Fprintf(w, "%s%s%c %s%s", eraseLine, ansi.ResetModeAutoWrap, frames[n%len(frames)], text, ansi.SetModeAutoWrap)
		}
	}
}

// Say replaces the line's text.
func (p *Progress) Say(activity string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = format.Escape(activity)
}

// Drilling shows what a drill is doing and how much it has read.
func (p *Progress) Drilling(task recon.Task, rowsRead uint64) {
	p.Say(fmt.Sprintf("%s, %s read", cmp.Or(activities[task], "Drilling"), format.Counted(rowsRead, "row")))
}

// Stop erases the line, and returns once nothing more will be written. It may be called again.
func (p *Progress) Stop() {
	if p != nil {
		p.stop()
	}
}
