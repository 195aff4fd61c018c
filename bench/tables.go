package main

import (
	"fmt"
	"strings"
	"time"
)

var (
	casesHeader = header("Rows a side", "Missing", "whrecon", "Floor", "By hand", "Faster than by hand", "× floor",
		"Queries", "Rows read", "Largest query", "By hand's", "whrecon's own")
	targetsHeader = header("Rows a side", "Missing", "whrecon", "Against", "Its time", "× that time", "× that CPU")
	besideHeader  = header("whrecon", "The other build", "× its time", "× its CPU", "The search", "The other's", "× its time, without the search")
)

func (r result) caseLine() string {
	return line(r.name, r.size(), fmt.Sprint(r.missing), seconds(r.drill.elapsed), seconds(r.floor.elapsed), seconds(r.byHand.elapsed),
		ratio(r.byHand.elapsed, r.drill.elapsed), ratio(r.drill.elapsed, r.floor.elapsed), fmt.Sprint(r.drill.queries), fmt.Sprintf("%dM", r.drill.rowsRead/1e6),
		mebibytes(r.drill.memory), mebibytes(r.byHand.memory), mebibytes(r.drill.ownMemory))
}

// targetLine is empty for a case with no target of its own.
func (r result) targetLine() string {
	if r.against.elapsed == 0 {
		return ""
	}
	return line(r.name, r.size(), fmt.Sprint(r.missing), seconds(r.drill.elapsed), string(r.yardstick), seconds(r.against.elapsed),
		ratio(r.drill.elapsed, r.against.elapsed), ratio(r.drill.cpu, r.against.cpu))
}

// besideLine is empty unless another build was timed.
func (r result) besideLine() string {
	own, other := r.drill, r.beside
	if other.elapsed == 0 {
		return ""
	}
	return line(r.name, seconds(own.elapsed), seconds(other.elapsed), ratio(own.elapsed, other.elapsed), ratio(own.cpu, other.cpu),
		seconds(own.search), seconds(other.search), ratio(own.elapsed-own.search, other.elapsed-other.search))
}

func (r result) size() string { return fmt.Sprintf("%gM", float64(r.shape.rows)/1e6) }

// printTable prints nothing if no result has a line.
func printTable(header string, results []result, line func(result) string) {
	var lines strings.Builder
	for _, r := range results {
		lines.WriteString(line(r))
	}
	if lines.Len() > 0 {
		fmt.Print("\n", header, lines.String())
	}
}

func header(columns ...string) string {
	return line(append([]string{"Case"}, columns...)...) + "|---|" + strings.Repeat("--:|", len(columns)) + "\n"
}

func line(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func seconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func ratio(a, b time.Duration) string {
	if a <= 0 || b <= 0 {
		return ""
	}
	return fmt.Sprintf("%.2f×", float64(a)/float64(b))
}

func mebibytes(bytes uint64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
