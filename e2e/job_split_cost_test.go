package e2e

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
)

// network fills both tables with 20 events an hour for each value. The receiver loses one in 500, and every value's half of one hour.
func (w *warehouse) network(values, hours, outage int) {
	for table, keep := range map[string]string{"sent": "true", "received": fmt.Sprintf("cityHash64(number) %% 500 > 0 AND (hour != %d OR intDiv(number, %d) %% 2 = 0)", outage, values)} {
		w.execf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at SETTINGS index_granularity = 256 AS
			WITH intDiv(number, 20 * %d) AS hour
			SELECT toString(number) AS event_id, toDateTime(%d + intDiv(number * 180, %[2]d), 'UTC') AS occurred_at, toInt64(100) AS amount_minor, 'EUR' AS currency,
				concat('partner-', toString(number %% %[2]d)) AS sender_id, ['DE', 'FR', 'PL'][1 + cityHash64(number, 1) %% 3] AS geo, occurred_at + 5 AS recorded_at
			FROM numbers(20 * %[2]d * %[4]d) WHERE %s`, table, values, day.Unix(), hours, keep)
	}
}

// WHRECON_TEST_VALUES, such as 1000x4, gives other numbers of values and of days, for docs/figures.md.
func TestValuesShareTheScans(t *testing.T) {
	t.Parallel()
	values, days := 40, 1
	if size := os.Getenv("WHRECON_TEST_VALUES"); size != "" {
		_, err := fmt.Sscanf(size, "%dx%d", &values, &days)
		must(t, err)
	}
	outage := days*24 + 3
	w := newWarehouse(t)
	w.network(values, outage+2, outage)
	names, counted := []string{"first", "quiet", "outage"}, 0
	costs := func(keys string, incidents int) (rows []int) {
		s := w.schedule(schedule{drill: drill{pair: keys}})
		for i, hour := range []int{outage, outage + 1, outage + 2} {
			r := s.run(at(hour)).exits(map[bool]int{false: exitMatch, true: exitDiffers}[hour == outage+2])
			all := 0
			for _, query := range w.queryLog() {
				all += query.readRows
			}
			rows, counted = append(rows, all-counted), all
			usage, _ := r.cmd.ProcessState.SysUsage().(*syscall.Rusage)
			t.Logf("%q, %s run: %d rows read, %s of CPU, %d MB", keys, names[i], rows[i], r.cmd.ProcessState.UserTime()+r.cmd.ProcessState.SystemTime(), usage.Maxrss>>10)
		}
		exported := slices.DeleteFunc(s.hook.all(), func(m news) bool { return m.Event != "opened" || m.Data.Export == nil })
		equal(t, "messages with an export", len(exported), incidents)
		return rows
	}
	whole, split := costs("", 1), costs("split_by: sender_id", values)
	for i, name := range names {
		if split[i] > 2*whole[i] {
			t.Errorf("the %s run reads %d rows when split, and %d when not", name, split[i], whole[i])
		}
	}
}
