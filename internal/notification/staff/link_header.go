package staff

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	errLink = errors.New("its Link header is malformed, so a page could be missed")

	linkTarget    = regexp.MustCompile(`^<([^<>]*)>\s*`)
	linkParameter = regexp.MustCompile(`^;\s*([^\s=;,"<>]*)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;,"<>]*)))?\s*`)
)

// nextLink finds the first rel="next" in a Link header (RFC 8288). The libraries for this pass over what they cannot
// read, which would turn a broken header into a day with people missing.
func nextLink(header string) (target string, found bool, err error) {
	for {
		if header = strings.TrimLeft(header, ", \t"); header == "" {
			return "", false, nil
		}

		link := linkTarget.FindStringSubmatch(header)
		if link == nil {
			return "", false, errLink
		}

		var relations []string

		for header = header[len(link[0]):]; header != "" && header[0] != ','; {
			parameter := linkParameter.FindStringSubmatch(header)
			if parameter == nil {
				return "", false, errLink
			}

			if strings.EqualFold(parameter[1], "rel") {
				relations = append(relations, strings.Fields(strings.ToLower(strings.Trim(parameter[2]+parameter[3], "'")))...)
			}

			header = header[len(parameter[0]):]
		}

		if slices.Contains(relations, "next") {
			return link[1], true, nil
		}
	}
}
