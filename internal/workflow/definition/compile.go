package definition

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/attempt"
)

const (
	defaultTaskTimeout = time.Minute
	maxExpressions     = 500
)

var defaultDelays = []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute}

// compiler gathers all that is wrong with a definition, so that it can be corrected in one go.
type compiler struct {
	violations  []*apiv1.FieldViolation
	warnings    []string
	expressions int
	// earlier are the steps whose outputs an expression can see.
	earlier []string
}

// Compile checks all that needs neither the clock nor the command types, and fills in the defaults.
func Compile(source *workflowv1.Workflow) (*Definition, error) {
	c, d := &compiler{}, &Definition{Source: source}

	for i, given := range source.GetSteps() {
		path := fmt.Sprintf("steps[%d]", i)

		if first := slices.Index(c.earlier, given.GetName()); first >= 0 {
			c.addError(path+".name", fmt.Errorf("%q is also the name of steps[%d]", given.GetName(), first))
		}

		compiled := &Step{Name: given.GetName(), When: c.condition(path+".when", given.GetWhen()), Do: c.stepAction(path, given)}
		c.earlier = append(c.earlier, given.GetName())

		if undo := given.GetCompensate(); undo != nil {
			compiled.Undo = c.action(path+".compensate", undo)
		}

		d.Steps = append(d.Steps, compiled)
	}

	d.RepeatWhile = c.condition("repeat_while", source.GetRepeatWhile())
	d.Warnings = c.warnings

	return d, c.err()
}

// actionSource is a step or its undo.
type actionSource interface {
	GetTask() *workflowv1.TaskAction
	GetCommand() *workflowv1.CommandAction
	GetRetry() *automationv1.RetryPolicy
	GetTimeout() *durationpb.Duration
}

func (c *compiler) stepAction(path string, given *workflowv1.Step) *Action {
	switch {
	case given.GetSleep() != nil:
		if given.GetTimeout() != nil {
			c.addError(path+".timeout", errors.New("has no meaning beside a sleep"))
		}

		if proto.Size(given.GetRetry()) > 0 {
			c.warnings = append(c.warnings, path+".retry has no meaning beside a sleep")
		}

		return &Action{Kind: KindSleep, Sleep: given.GetSleep().AsDuration()}
	case given.GetWait() != nil:
		return &Action{
			Kind: KindWait, Name: given.GetWait().GetSignal(), Retry: attempt.RetryPolicy(given.GetRetry(), nil), Timeout: given.GetTimeout().AsDuration(),
		}
	default:
		return c.action(path, given)
	}
}

func (c *compiler) action(path string, given actionSource) *Action {
	a := &Action{Retry: attempt.RetryPolicy(given.GetRetry(), defaultDelays), Timeout: given.GetTimeout().AsDuration()}

	if task := given.GetTask(); task != nil {
		a.Kind, a.Name, a.Timeout = KindTask, task.GetHandler(), cmp.Or(a.Timeout, defaultTaskTimeout)

		return a
	}

	a.Kind, a.Command = KindCommand, &Command{Path: path + ".command", source: given.GetCommand(), templates: map[string]*template{}}
	c.template(a.Command, a.Command.Path+".device_id", given.GetCommand().GetDeviceId())
	c.templatesIn(a.Command, a.Command.Path+".command_payload", structpb.NewStructValue(given.GetCommand().GetCommandPayload()))

	return a
}

func (c *compiler) condition(path, source string) *Expression {
	if source == "" {
		return nil
	}

	if strings.HasPrefix(strings.TrimSpace(source), "${") {
		c.addError(path, errors.New("is an expression already; write it without ${ and }"))

		return nil
	}

	compiled, err := compileExpression(source, cel.BoolType)
	if err != nil {
		c.addError(path, err)

		return nil
	}

	c.warnOfLaterSteps(path, compiled)

	return compiled
}

func (c *compiler) templatesIn(command *Command, path string, value *structpb.Value) {
	fields := value.GetStructValue().GetFields()

	for _, key := range slices.Sorted(maps.Keys(fields)) {
		c.templatesIn(command, path+"."+key, fields[key])
	}

	for i, item := range value.GetListValue().GetValues() {
		c.templatesIn(command, fmt.Sprintf("%s[%d]", path, i), item)
	}

	if c.template(command, path, value.GetStringValue()) {
		command.PayloadHasTemplates = true
	}
}

// template compiles text if it is a template, and reports whether it is.
func (c *compiler) template(command *Command, path, text string) bool {
	if !strings.Contains(text, "${") {
		return false
	}

	if c.expressions += strings.Count(text, "${"); c.expressions > maxExpressions {
		c.addError(path, fmt.Errorf("takes the workflow past %d of ${…}", maxExpressions))

		return true
	}

	compiled, err := compileTemplate(text)
	if err != nil {
		c.addError(path, err)

		return true
	}

	command.templates[text] = compiled

	for _, e := range compiled.expressions {
		c.warnOfLaterSteps(path, e)
	}

	return true
}

func (c *compiler) warnOfLaterSteps(path string, e *Expression) {
	for _, name := range e.steps {
		if !slices.Contains(c.earlier, name) {
			c.warnings = append(c.warnings, fmt.Sprintf("%s reads the output of %q, which is not an earlier step", path, name))
		}
	}
}

func (c *compiler) addError(path string, err error) {
	c.violations = append(c.violations, &apiv1.FieldViolation{Field: path, Message: err.Error()})
}

func (c *compiler) err() error {
	if len(c.violations) == 0 {
		return nil
	}

	return apierror.Fields(apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW, c.violations)
}
