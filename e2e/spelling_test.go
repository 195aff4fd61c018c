package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// followAdvice drills, checks the causes, and drills again with the config that they give.
// Each pair has one event that really differs, which must be all that is left.
func followAdvice(t *testing.T, columns sides[map[string]string], run func(columns sides[string]) *result, want ...string) {
	t.Helper()
	drill := func() *result {
		flow := func(lines map[string]string) string {
			return "columns: {" + strings.Join(slices.Sorted(maps.Values(lines)), ", ") + "}"
		}
		return run(sides[string]{flow(columns.Sender), flow(columns.Receiver)}).exits(exitDiffers)
	}
	var got []string
	for _, cause := range decode[struct {
		Causes []struct {
			Code   string `json:"code"`
			Role   string `json:"role"`
			Events int    `json:"events"`
			Config []struct {
				Under string `json:"under"`
				Text  string `json:"text"`
			} `json:"config"`
		} `json:"causes"`
	}](t, drill().stdout.Bytes()).Causes {
		got = append(got, fmt.Sprint(cause.Code, " ", cause.Role, " ", cause.Events))
		for _, line := range cause.Config {
			role, _, _ := strings.Cut(line.Text, ":")
			map[string]map[string]string{"sender.columns": columns.Sender, "receiver.columns": columns.Receiver}[line.Under][role] = line.Text
		}
	}
	equal(t, "causes", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(append(want, "unexplained  1"))))
	after := drill()
	after.finds(findings{Changed: 1})
	mentions(t, after.stdout.String(), "No known cause explains 1 changed.")
}

func TestAdviceOnSpellingWorksForTables(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := func(values ...string) string {
		return "('2025-03-10 12:00:00', " + strings.Join(values, "), ('2025-03-10 12:00:00', ") + ")"
	}
	w.table("sent", "occurred_at DateTime('UTC'), shop String, n UInt32, status Enum8('approved' = 1), amount Nullable(Float64), currency String, geo FixedString(6), campaign UInt32, click_id UUID",
		rows("'ab', 1, 1, 1, 'EUR', 'DE', 7, '00000000-0000-0000-0000-00000000000a'",
			"'ab', 2, 1, 1.45 * 0.7, 'EUR', 'Köln', 101, '00000000-0000-0000-0000-00000000000b'",
			"'ab', 3, 1, NULL, 'EUR', 'de', 0, '00000000-0000-0000-0000-00000000000c'",
			"'ab', 4, 1, 1.50, 'EUR', 'US', 7, '00000000-0000-0000-0000-00000000000d'"))
	w.table("received", "occurred_at DateTime('UTC'), shop String, n String, status LowCardinality(String), amount_minor Nullable(Int64), currency String, geo String, campaign Nullable(String), click_id String",
		rows("' AB ', '1.0', 'approved', 100, 'eur', 'DE', '7', '00000000-0000-0000-0000-00000000000a'",
			`'ab', '2', 'Approved', 102, 'EUR\0', 'KÖLN', '0101.0', ' 00000000-0000-0000-0000-00000000000b'`,
			"'ab', '3', 'approved', NULL, 'eur', 'de', '0', '00000000-0000-0000-0000-00000000000C'",
			"'ab', '4', 'approved', 151, 'EUR', 'US', '7', '00000000-0000-0000-0000-00000000000d'"))
	key := map[string]string{"event_id": "event_id: [shop, n]"}
	followAdvice(t, sides[map[string]string]{key, maps.Clone(key)}, func(columns sides[string]) *result {
		return w.drill(drill{sender: columns.Sender, receiver: columns.Receiver})
	}, "id_spelling event_id 1", "amount_rounding amount_minor 1",
		"value_spelling status 1", "value_spelling currency 1", "value_spelling geo 1", "value_spelling campaign 1", "value_spelling click_id 1")
}

func TestAdviceOnSpellingWorksForFiles(t *testing.T) {
	t.Parallel()
	file := func(name, text string) string {
		return saved(t, name, strings.ReplaceAll(text, "@", "2025-03-10 12:00:00"))
	}
	sent := file("sent.csv", "event_id,occurred_at,amount,geo,campaign\nab,@,1,DE,7\nb,@,1.5000000000000002,DE,101\nc,@,,FR,\nd,@,1.50,US,7\n102,@,1e-05,DE,7\n")
	received := file("received.csv", "Order ID;occurred_at;Pay out;Country;campaign\n'AB';@;1;DE;7\nb;@;1,5;de;101.0\nc;@;; FR;\\N\nd;@;1,50;UK;7\n102.0;@;0,00001;DE;7\n")
	headers := map[string]string{"event_id": "event_id: Order ID", "amount": "amount: Pay out", "geo": "geo: Country"}
	followAdvice(t, sides[map[string]string]{map[string]string{}, headers}, func(columns sides[string]) *result {
		return drillFiles(t, nil, "--config", pairOf(t, fmt.Sprintf("file: %q, %s", sent, columns.Sender), fmt.Sprintf("file: %q, %s", received, columns.Receiver), ""))
	}, "id_spelling event_id 2", "amount_rounding amount_minor 1", "value_spelling geo 1", "value_spelling campaign 1")
}

func TestAdviceOnRoundingWorks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ sent, receivedType, received string }{
		"a Float32 loses cents": {"1234567.89", "Float32", "1234567.89"},
		"halves go to even":     {"1.005", "Decimal(9, 2)", "1.00"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWarehouse(t)
			const columns, values = "event_id String, occurred_at DateTime('UTC'), amount ", "('a', '2025-03-10 12:00:00', %s), ('b', '2025-03-10 12:00:00', %s)"
			w.table("sent", columns+"Decimal(18, 4)", fmt.Sprintf(values, c.sent, "1.50"))
			w.table("received", columns+c.receivedType, fmt.Sprintf(values, c.received, "1.51"))
			followAdvice(t, sides[map[string]string]{map[string]string{}, map[string]string{}}, func(columns sides[string]) *result {
				return w.drill(drill{sender: columns.Sender, receiver: columns.Receiver})
			}, "amount_rounding amount_minor 1")
		})
	}
}
