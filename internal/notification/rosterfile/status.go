package rosterfile

import (
	"cmp"
	"fmt"
	"slices"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// maxQuestions is how many unknown values one refusal names. A column with more is hardly a status.
const maxQuestions = 50

type verdict int

const (
	unknown verdict = iota
	active
	inactive
)

// The headers of a status column. Yes means active under activeHeaders, and the opposite under inactiveHeaders.
var (
	statusHeaders = []string{
		"status", "employee status", "employment status", "account status", "user status", "staff status", "work status",
		"durum", "durumu", "çalışma durumu", "personel durumu", "çalışan durumu", "görev durumu", "hesap durumu", "kayıt durumu",
		"istihdam durumu", "aktiflik", "aktiflik durumu", "aktif/pasif", "aktif/pasif durumu", "active/inactive",
	}
	activeHeaders = []string{
		"active", "is active", "enabled", "is enabled", "account enabled", "employed",
		"aktif", "aktif mi", "etkin", "etkin mi", "çalışıyor", "çalışıyor mu",
	}
	inactiveHeaders = []string{
		"inactive", "is inactive", "disabled", "is disabled", "account disabled", "deleted", "is deleted", "terminated",
		"pasif", "pasif mi", "devre dışı", "silindi", "ayrıldı", "ayrıldı mı", "işten ayrıldı",
	}
)

// The values that Dakik judges by itself. Leave, secondment and suspension are for the office to decide.
var (
	activeWords = []string{
		"active", "enabled", "employed", "current", "working",
		"aktif", "etkin", "faal", "çalışıyor", "çalışan", "çalışmakta", "görevde", "aktif çalışan", "aktif personel",
	}
	inactiveWords = []string{
		"inactive", "not active", "passive", "disabled", "deactivated", "deleted", "terminated", "left", "leaver", "resigned", "retired",
		"dismissed", "former", "deceased", "dead",
		"pasif", "aktif değil", "etkin değil", "devre dışı", "silindi", "çalışmıyor", "ayrıldı", "ayrılmış", "ayrılan", "işten ayrıldı",
		"işten çıktı", "işten çıkarıldı", "ilişiği kesildi", "istifa", "istifa etti", "ihraç", "emekli", "emekli oldu", "vefat", "vefat etti",
		"ölüm", "öldü", "müteveffa", "müstafi",
	}
	yesWords = []string{"yes", "true", "1", "evet", "doğru"}
	noWords  = []string{"no", "false", "0", "hayır", "yanlış"}
	// Under a header that is no question, E may as well stand for Emekli.
	yesLetters = []string{"y", "e"}
	noLetters  = []string{"n", "h"}
)

// statuses judges the rows of one file, and counts them. Its maps go by valueKey.
type statuses struct {
	hasColumn bool
	verdicts  map[string]verdict
	seen      map[string]*notificationv1.StatusCount
	inOrder   []*notificationv1.StatusCount
	// asked has the spelling under which each unknown value is put to the user.
	asked map[string]string
}

func newStatuses(table *spreadsheet.Table, request *notificationv1.ImportRosterRequest) (*statuses, error) {
	s := &statuses{
		hasColumn: table.Has("status"), verdicts: map[string]verdict{}, seen: map[string]*notificationv1.StatusCount{}, asked: map[string]string{},
	}

	s.set(active, activeWords)
	s.set(inactive, inactiveWords)

	// Under a header that Dakik does not know, yes could mean either.
	switch {
	case table.HeaderIn("status", statusHeaders):
		s.set(active, yesWords)
		s.set(inactive, noWords)
	case table.HeaderIn("status", activeHeaders):
		s.set(active, yesWords, yesLetters)
		s.set(inactive, noWords, noLetters)
	case table.HeaderIn("status", inactiveHeaders):
		s.set(inactive, yesWords, yesLetters)
		s.set(active, noWords, noLetters)
	}

	s.set(inactive, request.GetInactiveStatuses())

	for i, value := range request.GetActiveStatuses() {
		if slices.ContainsFunc(request.GetInactiveStatuses(), func(other string) bool { return valueKey(other) == valueKey(value) }) {
			return nil, apierror.Invalid(fmt.Sprintf("active_statuses[%d]", i), "%q is named as both active and inactive; choose one", value)
		}
	}

	s.set(active, request.GetActiveStatuses())

	// Whoever names statuses expects people to be left out for them.
	if _, mapped := request.GetUpload().GetColumns()["status"]; !mapped && len(request.GetActiveStatuses())+len(request.GetInactiveStatuses()) > 0 {
		table.Demand("status")
	}

	return s, nil
}

func (s *statuses) set(as verdict, values ...[]string) {
	for _, value := range slices.Concat(values...) {
		s.verdicts[valueKey(value)] = as
	}
}

// judge also counts the row, unless its status is unknown.
func (s *statuses) judge(row spreadsheet.Row) verdict {
	if !s.hasColumn {
		return active
	}

	key := valueKey(row.Peek("status"))

	found := s.verdicts[key]
	if found == unknown {
		return unknown
	}

	if s.seen[key] == nil {
		s.seen[key] = &notificationv1.StatusCount{Value: cutValue(row.Peek("status")), Active: found == active}
		s.inOrder = append(s.inOrder, s.seen[key])
	}

	s.seen[key].Count++

	return found
}

func (s *statuses) saysDied(row spreadsheet.Row) bool {
	return s.hasColumn && s.verdicts[valueKey(row.Peek("status"))] == inactive && deathWords.in(row.Peek("status"))
}

// ask puts the row's status to the user.
func (s *statuses) ask(row spreadsheet.Row) {
	value := cutValue(row.Text("status"))
	key := valueKey(value)

	if _, found := s.asked[key]; !found && len(s.asked) < maxQuestions {
		s.asked[key] = value
	}

	if first, found := s.asked[key]; found {
		row.Note("status", spreadsheet.Fault{Cause: spreadsheet.UnknownStatus, Arguments: []string{"value", first}, OneExample: true})
	}
}

func (s *statuses) counts() []*notificationv1.StatusCount {
	return slices.SortedStableFunc(slices.Values(s.inOrder), func(a, b *notificationv1.StatusCount) int {
		return cmp.Compare(b.GetCount(), a.GetCount())
	})
}
