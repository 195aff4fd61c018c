package spelling

import (
	"fmt"
	"strings"

	"whrecon/internal/recon"
)

// otherForms has the normalizers' SQL in PostgreSQL, and then in MySQL if that differs.
var otherForms = map[*Normalizer][]string{
	Trim:      {`btrim(%s, E' \t\r\n')`, `regexp_replace(%s, '^[[:space:]]+|[[:space:]]+$', '')`},
	Unquote:   {`btrim(%s, ' "''{}')`, `regexp_replace(%s, '^[ "''{}]+|[ "''{}]+$', '')`},
	Lower:     {"lower(%s)"},
	Upper:     {"upper(%s)"},
	LowerUTF8: {"lower(%s)"},
	UpperUTF8: {"upper(%s)"},
	NoDashes:  {"replace(%s, '-', '')"},
	NoPoint:   {"regexp_replace(%s, '(?<=.)[.]0+$', '')"},
	NoZeros:   {"trim(LEADING '0' FROM %s)"},
}

func (ns Normalizers) inOtherDatabase(dialect recon.Dialect, sql recon.SQL, typeName string) recon.SQL {
	// Even what is read as text may be an enum, which PostgreSQL's functions do not take.
	text := fmt.Sprintf("CAST(%s AS text)", sql)
	if dialect == recon.MySQL {
		// A UUID may be kept in 16 bytes, which are not its text.
		if typeName == "UUID" {
			return ""
		}
		text = fmt.Sprintf("CAST(%s AS CHAR)", sql)
	}
	if strings.HasPrefix(typeName, "DateTime") {
		return ""
	}
	for _, n := range ns {
		forms := otherForms[n]
		switch {
		case len(forms) == 0:
			return ""
		case dialect == recon.MySQL:
			text = fmt.Sprintf(forms[len(forms)-1], text)
		default:
			text = fmt.Sprintf(forms[0], text)
		}
	}
	return recon.SQL(text)
}
