package e2e

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/testenv"
)

var completeSweep = os.Getenv("WHRECON_TEST_FAULTS") == "all"

// ordeal is what befalls one request.
type ordeal struct {
	name    string
	kind    testenv.FaultKind
	lasting bool
	// terminated sends SIGTERM while the request hangs.
	terminated bool
}

var ordeals = []ordeal{
	{name: "cut", kind: testenv.Cut}, {name: "lasting reset", kind: testenv.Reset, lasting: true},
	{name: "stall", kind: testenv.Stall}, {name: "SIGTERM", kind: testenv.Stall, terminated: true},
	{name: "lasting cut", kind: testenv.Cut, lasting: true}, {name: "reset", kind: testenv.Reset},
	{name: "lasting stall", kind: testenv.Stall, lasting: true},
}

var points = []testenv.Point{testenv.AnswerLost, testenv.LastByte, testenv.Unsent, testenv.Halfway}

// plan is an ordeal at one request. The zero plan is a clean run.
type plan struct {
	ordeal
	request string
	after   int
	point   testenv.Point
}

// findingsFile makes one stage of an export's many files.
var findingsFile = regexp.MustCompile(`[a-z_]+\.(jsonl|csv)$`)

// stagesOf groups a clean run's requests by what they do.
func stagesOf(requests []string) map[string][]plan {
	stages, seen := map[string][]plan{}, map[string]int{}
	// The sides run at once, so their order varies.
	for _, request := range slices.Sorted(slices.Values(requests)) {
		// How many connections a run opens is a matter of timing.
		if request != testenv.Hello || seen[request] == 0 {
			stage := findingsFile.ReplaceAllString(request, "")
			stages[stage] = append(stages[stage], plan{request: request, after: seen[request]})
		}
		seen[request]++
	}
	return stages
}

// plansFor gives each stage one ordeal, going round from turn. The complete
// sweep gives each stage every ordeal, and each request at least one.
func plansFor(requests []string, turn int) (plans []plan) {
	stages := stagesOf(requests)
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		places, trials, each := stages[stage], 1, 1
		// Each write of a state or to the journal is a step of its own.
		steps := strings.HasPrefix(stage, "PUT ") && strings.HasSuffix(stage, ".json")
		switch {
		case completeSweep && steps:
			trials, each = len(places)*len(ordeals), len(ordeals)
		case completeSweep:
			trials = max(len(places), len(ordeals))
		case steps:
			trials = len(places)
		}
		for i := range trials {
			p := places[i/each%len(places)]
			p.ordeal, p.point = ordeals[turn%len(ordeals)], points[turn%len(points)]
			plans, turn = append(plans, p), turn+1
		}
	}
	return plans
}

// sample leaves out the trials of stages that another wire or command breaks too.
func sample(plans []plan, command string, over wire) (kept []plan) {
	for i, p := range plans {
		var keep bool
		switch {
		case over == s3Wire:
			// A run writes its export as a drill does.
			keep = command != "run" || !strings.Contains(p.request, "/exports/") || strings.HasSuffix(p.request, "/report.json")
		case command == "run":
			// Its queries are a drill's.
			keep = i%3 == 0
		default:
			// The two wires take turns, but each has a greeting of its own.
			keep = (i%2 == 0) == (over == nativeWire) || p.request == testenv.Hello
		}
		if keep {
			kept = append(kept, p)
		}
	}
	return kept
}
