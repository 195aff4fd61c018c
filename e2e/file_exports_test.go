package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const twoSales = "event_id,occurred_at,click_id,amount\ns1,2025-03-10 09:00:05,NULL,0.30\ns2,2025-03-10 21:00:05,NULL,7\n"

func TestAMarketplacesExportIsReadByFollowingTheAdvice(t *testing.T) {
	t.Parallel()
	args := []string{"--sender", saved(t, "sent.csv", twoSales), "--receiver", saved(t, "orders.txt",
		"s1\tMar 10, 2025 2:00:05 AM PDT\t0.30\t\"Big pot\r\r\ns2\tMar 10, 2025 2:00:05 PM PDT\t7\tPan 12\"\r\r\nTotal_Rows\t2\r\r\n"), "--ignore", "click_id"}
	offered := regexp.MustCompile(`--[a-z-]+ receiver=[^\s;]+`)
	for _, flag := range []string{"--quotes", "--header", "--timezone"} {
		r := drillFiles(t, nil, args...).exits(exitUsage)
		advice := strings.Fields(offered.FindString(r.stderr.String()))
		if len(advice) != 2 || advice[0] != flag {
			t.Fatalf("got %s, want advice to add %s", &r.stderr, flag)
		}
		if flag == "--header" {
			advice[1] += ",title"
		}
		args = append(args, advice...)
	}
	rep := drillFiles(t, nil, args...).finds(findings{})
	mentions(t, strings.Join(rep.Notes, "\n"), "2 rows", "footer")
}

func TestAPaymentExportWithATimeInPartsAndAFormula(t *testing.T) {
	t.Parallel()
	file := saved(t, "paid.csv", "Ref;Date;Time;Zone;Qty;Unit price;Fee (cents);click_id\n"+
		"s1;03/10/2025;02:00:05;PDT;3;0,10;;NULL\nother;03/10/2025;14:30:00;PDT;2;4,00;100;NULL\n")
	drill := func(occurredAt string) *result {
		return drillFiles(t, nil, "--config", pairOf(t, fmt.Sprintf("file: %q", saved(t, "sent.csv", twoSales)), fmt.Sprintf(
			`file: %q, timezone: America/Los_Angeles, date_order: mdy, columns: {event_id: Ref, occurred_at: %s, amount: "Qty * Unit price - Fee (cents) / 100"}`, file, occurredAt), ""))
	}
	drill(`"Date || ' ' || Time"`).fails(exitUsage, "occurred_at: [Date, Time]")
	// NULL is no click ID, so it does not make one event of the two.
	r := drill("[Date, Time, Zone]")
	r.finds(findings{Missing: 1, Extra: 1})
	equal(t, "missing", r.ids("missing.jsonl"), []string{"s2"})
}
