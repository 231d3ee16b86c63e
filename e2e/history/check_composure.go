package history

import "regexp"

// mistaken matches the lines in which a replica takes a passing fault for a bug or a bad row.
var mistaken = regexp.MustCompile(`panic|msg="a call failed"|set aside|a result is lost|a schedule is stopped`)

// checkComposure requires that no fault made a replica crash, answer with an internal error, or blame sound data.
func checkComposure(h *History) []Violation {
	var found violations

	for _, surprise := range h.Surprises {
		found.add("a caller", surprise.At, "%s", surprise.Error)
	}

	for _, life := range h.Lives {
		if life.Collapse != "" {
			found.add(LifeName(life.Number), life.Ended, "%s", life.Collapse)
		}

		for _, line := range life.lines() {
			if mistaken.MatchString(line.text) {
				found.add(line.subject, line.at, "%s", line.text)
			}
		}
	}

	return found
}
