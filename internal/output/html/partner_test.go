package html

import (
	"strings"
	"testing"

	"whrecon/internal/output/outputtest"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestPartnerPageTellsNothingOfTheWarehouse(t *testing.T) {
	const private = "dwh.private"
	r := outputtest.Explained()
	r.Warnings, r.Notes, r.UncomparedColumns = []string{private}, []string{private}, []string{private}
	r.Sources = outputtest.Both(recon.Source{Table: private}, recon.Source{Table: private})
	r.Delivery.Table, r.Trail[0].SQL, r.Preparation = private, private, []report.Step{{SQL: private}}
	r.Causes[0].Config = []report.ConfigLine{{Under: "sender.columns", Text: private}}
	var partner, full strings.Builder
	if err := WriteForPartner(&partner, r); err != nil {
		t.Fatal(err)
	}
	if page := partner.String(); strings.Contains(page, private) || !strings.Contains(page, "1 warning that this page leaves out") {
		t.Errorf("the partner's page is %s", page)
	}
	if err := Write(&full, r); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(full.String(), private); n < 7 {
		t.Errorf("the full page has only %d of the private texts", n)
	}
}
