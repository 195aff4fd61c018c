package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// kind is how a column's cells are read.
type kind int

const (
	// verbatim is for the operator's SQL, which sees the text as it is.
	verbatim kind = iota
	label
	identifier
	instant
	// timeOfDay is a later part of an instant that is kept in several columns.
	timeOfDay
	money
	version
)

// columnName is the name in SQL of a role's column. Further ones add a number, which a custom role's name may end in too.
func columnName(role recon.Role) string {
	if role.IsCustom() {
		return "_custom_" + string(role) + "_"
	}
	return "_" + string(role)
}

func (r *Reader) kindOf(role recon.Role) kind {
	if r.Custom.CustomMoney().Has(role) {
		return money
	}
	switch role {
	case recon.EventID, recon.ClickID:
		return identifier
	case recon.OccurredAt, recon.RecordedAt:
		return instant
	case recon.Amount, recon.AmountMinor:
		return money
	case recon.StatusVersion:
		return version
	default:
		return label
	}
}

// Meaning is what a column's values stand for.
type Meaning int

// The meanings. Those of a number are plain text such as -1234.56, or empty.
const (
	Text Meaning = iota
	// Time is nanoseconds since 1970, with 0 or empty text for none.
	Time
	Amount
	Integer
	// Unsigned is an Integer column with a value past the signed ones.
	Unsigned
	// Undecided is a version column with no value, which may be of either kind.
	Undecided
)

// Shape is what a column turned out to hold.
type Shape struct {
	Meaning Meaning
	// Whole and Places are the most digits before and after the decimal mark.
	Whole, Places int
}

// Column is a header that is read for one purpose.
type Column struct {
	// Name is the column's in SQL.
	Name string
	Shape

	header string
	// later are the headers of a time's other parts.
	later []string
	// guessedFor is the role whose SQL guesses at the order of this column's dates, if any.
	guessedFor recon.Role
	kind       kind
	times      *when.Column
	order      convention[when.Order]
	mark       convention[config.DecimalMark]

	// first and last span the times; withSeconds says that one was not a whole minute.
	first, last int64
	withSeconds bool
	negative    bool
	cleanup     cleanup
}

// Numeric reports whether the column's values come as Numbers rather than Texts.
func (c *Column) Numeric() bool { return c.kind == instant }

func (r *Reader) addColumn(name, header string, k kind) *Column {
	c := &Column{Name: name, header: header, kind: k, times: when.NewColumn(r.Zone)}
	c.Meaning = map[kind]Meaning{instant: Time, money: Amount, version: Undecided}[k]
	c.order.value, c.mark.value = r.file.DateOrder, r.file.Decimal
	r.Columns = append(r.Columns, c)
	return c
}

var (
	errRounded = errors.New("is an ID that was kept as a number, which holds only 15 digits; no setting brings them back, so export the file again with this column as text")
	rounded    = regexp.MustCompile(`^\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d+$`)
)

// readText reads a label or an ID.
func (r *Reader) readText(c *Column, at *cursor, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	if trimmed := strings.TrimSpace(text); len(trimmed) != len(text) {
		switch trim := r.file.Trim; {
		case trim != nil && *trim, trim == nil && at.part.padded:
			text = trimmed
		case trim != nil, at.part.typed:
		case c.kind == identifier && trimmed != "":
			// Either guess could make an event that arrived look missing.
			return "", fmt.Errorf("has space around it, which may be part of the ID; %s", r.setting("trim", "true", "false"))
		default:
			text = trimmed
			r.log.trimmed.add(at.part, at.line)
		}
	}
	// This is how SQL tools write that there is no value.
	if text == "NULL" && !at.part.typed {
		return "", nil
	}
	if c.kind == identifier && len(text) > 3 && (text[1] == '.' || text[1] == ',' || text[2] == '+') && rounded.MatchString(text) {
		return "", errRounded
	}
	return text, nil
}

// none reports whether a cell that should hold a time or a number says that there is none.
func none(text string) bool {
	return text == "" || len(text) == len("null") && strings.EqualFold(text, "null")
}

func (r *Reader) readAmount(c *Column, at *cursor, text string, machine bool) (string, error) {
	if none(text) {
		return "", nil
	}
	var n number
	var err error
	if machine {
		n, err = machineNumber(text)
	} else if n, err = readNumber(text, c.mark.value); errors.Is(err, errMark) {
		if err := r.settleMark(c, at); err != nil {
			return "", err
		}
		n, err = readNumber(text, c.mark.value)
		if errors.Is(err, errMark) {
			err = fmt.Errorf("may have decimals or thousands, and no amount in the column tells; name the decimal mark: %s", r.setting("decimal", "point", "comma"))
		}
	}
	switch {
	case err != nil:
		return "", err
	case n.whole > maxWhole || n.places > maxPlaces:
		return "", errTooLong
	case n.signed && len(r.Roles[recon.Currency]) == 0:
		return "", fmt.Errorf(`has a currency sign, which would not be compared; say what it is under %s.columns, as in currency: "'USD'", and under the %s's too if it has none`, r.Side, r.Side.Other())
	}
	c.Whole, c.Places = max(c.Whole, n.whole), max(c.Places, n.places)
	return n.plain, c.mark.agree(n.shows, at, text)
}

// readVersion takes integers or times, whichever comes first.
func (r *Reader) readVersion(c *Column, at *cursor, text string) (string, error) {
	if none(text) {
		return "", nil
	}
	// A column of integers with gaps comes out of pandas as 1.0, 2.0.
	integer := strings.TrimSuffix(text, ".0")
	if n, ok := plainNumber(integer); ok && n.places == 0 && c.Meaning != Time {
		return integer, c.admitInteger(integer)
	}
	if c.Meaning != Undecided && c.Meaning != Time {
		return "", errors.New("is not an integer, as the versions before it are; correct it")
	}
	c.Meaning = Time
	nanos, err := r.readTime(c, at, text)
	return strconv.FormatInt(nanos, 10), err
}

func (c *Column) admitInteger(text string) error {
	if c.Meaning == Undecided {
		c.Meaning = Integer
	}
	c.negative = c.negative || text[0] == '-'
	_, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		c.Meaning = Unsigned
		_, err = strconv.ParseUint(text, 10, 64)
	}
	if err != nil || c.negative && c.Meaning == Unsigned {
		return errors.New("does not fit in 64 bits with the other versions; correct it")
	}
	return nil
}
