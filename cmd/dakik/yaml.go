package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dakik-dev/dakik/internal/list"
)

// mostProblems keeps the answer to a thoroughly wrong file readable.
const mostProblems = 20

var (
	// parserPrefix is how the YAML parser starts its errors.
	parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	// needsQuotes matches what people write bare and YAML reads as its own syntax.
	needsQuotes = regexp.MustCompile(`\$\{|: +[*@!]| \? .*: `)
	// falseSpace matches a no-break space in the indentation or after a key, as text copied from a web page has.
	falseSpace = regexp.MustCompile(`^[ -]*(\w+:)?\x{a0}`)
	// pathPart matches each name, index and quoted key of a path such as steps[2].command.labels["a.b"].
	pathPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^.\[\]]+`)
)

// yamlFile is one YAML document, and the problems that have been found in it.
type yamlFile struct {
	name     string
	source   string
	lines    [][]rune
	root     *yaml.Node
	problems []problem
}

type problem struct {
	line int
	text string
}

// parseYAML refuses the YAML that protoyaml would misread without a word, or could not explain.
func parseYAML(name, source string) (*yamlFile, error) {
	file := &yamlFile{name: name, source: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)}

	for line := range strings.SplitSeq(file.source, "\n") {
		file.lines = append(file.lines, []rune(line))

		// The parser counts these as line breaks and protoyaml does not, which makes it panic.
		if strings.ContainsAny(line, "\u0085\u2028\u2029") {
			file.blame(len(file.lines), "has an invisible line separator (U+0085, U+2028 or U+2029); delete it")
		}
	}

	switch documents, err := parseDocuments(file.source); {
	case len(file.problems) > 0:
	case err != nil:
		file.blameSyntax()
	case len(documents) == 0 || documents[0].Content[0].Tag == "!!null":
		file.blame(1, "the file is empty; a workflow needs a name and steps")
	case len(documents) > 1:
		file.blame(documents[1].Line, "a second document starts here; keep one workflow in each file")
	default:
		file.root = documents[0].Content[0]
		file.check(file.root)
	}

	return file, file.err()
}

func parseDocuments(source string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		document := &yaml.Node{}

		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}

		documents = append(documents, document)
	}
}

// blameSyntax finds the first line with which the file fails as it does whole. The parser's own number is often that
// of the enclosing block, or missing.
func (f *yamlFile) blameSyntax() {
	lines := strings.SplitAfter(f.source, "\n")

	// After a blank line, the parser's number is that of the block even for a block that opens the file.
	complaint := func(count int) string {
		_, err := parseDocuments("\n" + strings.Join(lines[:count], ""))

		return fmt.Sprint(err)
	}

	whole := complaint(len(lines))
	index := sort.Search(len(lines)-1, func(index int) bool { return complaint(index+1) == whole })

	// What a false space makes of its line is valid YAML, so the parser stumbles only later.
	spaced := slices.IndexFunc(lines[:index+1], falseSpace.MatchString)

	switch line, text := lines[index], parserPrefix.ReplaceAllString(whole, ""); {
	case spaced >= 0:
		f.blame(spaced+1, "has a no-break space (U+00A0) where YAML needs a plain one")
	case strings.HasPrefix(line, "```"):
		f.blame(index+1, "is a Markdown fence; delete it")
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		f.blame(index+1, "is indented with a tab; YAML allows only spaces")
	case strings.Contains(line, "\x00"):
		f.blame(index+1, "has a zero byte, as UTF-16 without a byte order mark does; save the file as UTF-8")
	case needsQuotes.MatchString(line):
		f.blame(index+1, `%s; quote a value that holds "${" or ": ", or that starts with *, @ or !`, text)
	default:
		f.blame(index+1, "%s; check the indentation, quotes and brackets", text)
	}
}

func (f *yamlFile) check(node *yaml.Node) {
	switch {
	case node.Kind == yaml.AliasNode:
		f.blame(node.Line, "aliases such as *%s are not supported; write the value out", node.Value)
	case node.Tag == "!!merge":
		f.blame(node.Line, "merging with << is not supported; write the fields out")
	case f.tagged(node):
		f.blame(node.Line, "YAML takes a leading ! for a tag and drops it; put the value in quotes")
	}

	seen := map[string]int{}

	for key := range entries(node) {
		if first, repeated := seen[key.Value]; repeated {
			f.blame(key.Line, "%q is repeated; it is first on line %d", key.Value, first)
		} else {
			seen[key.Value] = key.Line
		}
	}

	for _, child := range node.Content {
		f.check(child)
	}
}

// tagged looks at the source, since the parser keeps no trace of the ! in `when: ! input.dry`.
func (f *yamlFile) tagged(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 {
		return node.Tag != "!!str"
	}

	line := f.lines[min(node.Line, len(f.lines))-1]

	return node.Kind == yaml.ScalarNode && node.Column <= len(line) && line[node.Column-1] == '!'
}

// lineOf follows a field's path for as long as the file has it, so a missing field gets the line of its parent.
func (f *yamlFile) lineOf(path string) int {
	node, line := f.root, f.root.Line

	for _, part := range pathPart.FindAllString(path, -1) {
		if unquoted, err := strconv.Unquote(part); err == nil {
			part = unquoted
		}

		label, value := childOf(node, part)
		if value == nil {
			break
		}

		node, line = value, label.Line
	}

	return line
}

// childOf returns a list's item twice, or a mapping's key and value. The key may be in camel case.
func childOf(node *yaml.Node, name string) (label, value *yaml.Node) {
	if index, err := strconv.ParseUint(name, 10, 31); err == nil && node.Kind == yaml.SequenceNode && int(index) < len(node.Content) {
		return node.Content[index], node.Content[index]
	}

	for key, value := range entries(node) {
		if key.Value == name || strings.EqualFold(key.Value, strings.ReplaceAll(name, "_", "")) {
			return key, value
		}
	}

	return nil, nil
}

// entries yields a mapping's keys and values, and nothing for any other node.
func entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

func (f *yamlFile) blame(line int, format string, args ...any) {
	if len(f.problems) < mostProblems {
		f.problems = append(f.problems, problem{line, fmt.Sprintf(format, args...)})
	}
}

// err has a line for each problem, in the form that editors follow. It is nil if there is none.
func (f *yamlFile) err() error {
	slices.SortStableFunc(f.problems, func(a, b problem) int { return a.line - b.line })

	return errors.Join(list.Map(f.problems, func(found problem) error {
		return errors.New(printable(fmt.Sprintf("%s:%d: %s", f.name, found.line, found.text)))
	})...)
}
