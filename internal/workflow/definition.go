package workflow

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
	"github.com/dakik-dev/dakik/internal/column"
)

const (
	defaultTaskTimeout = time.Minute
	maxExpressions     = 500
)

var defaultDelays = []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute}

// definition is a workflow, compiled and with its defaults filled in. It never changes once it is built.
type definition struct {
	source      *workflowv1.Workflow
	steps       []*step
	repeatWhile *expression
	warnings    []string
}

type step struct {
	name string
	when *expression
	do   *action
	undo *action
}

type actionKind int

const (
	taskAction actionKind = iota
	sleepAction
	waitAction
	commandAction
)

// action is what a step or its undo does.
type action struct {
	kind actionKind
	// name is the handler or the signal.
	name    string
	command *command
	retry   column.Retry
	// limit is the timeout, or the length of a sleep. Zero is no timeout.
	limit time.Duration
}

// attempts is how many the engine makes at most. A command's retries are its run's.
func (a *action) attempts() int {
	if a.kind == commandAction {
		return 1
	}

	return len(a.retry.Delays) + 1
}

// retryDelay says how long to wait after that attempt has failed with that code, or that no retry follows.
func (a *action) retryDelay(attempt int, code string) (time.Duration, bool) {
	if attempt >= a.attempts() {
		return 0, false
	}

	return a.retry.Delay(attempt, code)
}

func (d *definition) waitsFor(signal string) bool {
	return slices.ContainsFunc(d.steps, func(s *step) bool { return s.do.kind == waitAction && s.do.name == signal })
}

// compiler gathers a definition's faults, so that they can be corrected together.
type compiler struct {
	faults      []*apiv1.FieldViolation
	warnings    []string
	expressions int
	// finished are the steps whose outputs an expression can see.
	finished []string
}

// compile checks all that needs neither the clock nor the command types.
func compile(source *workflowv1.Workflow) (*definition, error) {
	c, d := &compiler{}, &definition{source: source}

	for i, given := range source.GetSteps() {
		path := fmt.Sprintf("steps[%d]", i)

		if first := slices.Index(c.finished, given.GetName()); first >= 0 {
			c.refuse(path+".name", fmt.Errorf("%q is also the name of steps[%d]", given.GetName(), first))
		}

		compiled := &step{name: given.GetName(), when: c.condition(path+".when", given.GetWhen()), do: c.stepAction(path, given)}
		c.finished = append(c.finished, given.GetName())

		if undo := given.GetCompensate(); undo != nil {
			compiled.undo = c.action(path+".compensate", undo)
		}

		d.steps = append(d.steps, compiled)
	}

	d.repeatWhile, d.warnings = c.condition("repeat_while", source.GetRepeatWhile()), c.warnings

	return d, c.refusal()
}

// actionSource is a step or a compensation.
type actionSource interface {
	GetTask() *workflowv1.TaskAction
	GetCommand() *workflowv1.CommandAction
	GetRetry() *automationv1.RetryPolicy
	GetTimeout() *durationpb.Duration
}

func (c *compiler) stepAction(path string, given *workflowv1.Step) *action {
	switch {
	case given.GetSleep() != nil:
		if given.GetTimeout() != nil {
			c.refuse(path+".timeout", errors.New("has no meaning beside a sleep"))
		}

		if proto.Size(given.GetRetry()) > 0 {
			c.warnings = append(c.warnings, path+".retry has no meaning beside a sleep")
		}

		return &action{kind: sleepAction, limit: given.GetSleep().AsDuration()}
	case given.GetWait() != nil:
		return &action{
			kind: waitAction, name: given.GetWait().GetSignal(), retry: attempt.RetryPolicy(given.GetRetry(), nil), limit: given.GetTimeout().AsDuration(),
		}
	default:
		return c.action(path, given)
	}
}

func (c *compiler) action(path string, given actionSource) *action {
	a := &action{retry: attempt.RetryPolicy(given.GetRetry(), defaultDelays), limit: given.GetTimeout().AsDuration()}

	if task := given.GetTask(); task != nil {
		a.kind, a.name, a.limit = taskAction, task.GetHandler(), cmp.Or(a.limit, defaultTaskTimeout)

		return a
	}

	a.kind, a.command = commandAction, &command{path: path + ".command", source: given.GetCommand(), templates: map[string]*template{}}
	c.template(a.command, a.command.path+".device_id", given.GetCommand().GetDeviceId())
	c.templatesIn(a.command, a.command.path+".command_payload", structpb.NewStructValue(given.GetCommand().GetCommandPayload()))

	return a
}

func (c *compiler) condition(path, source string) *expression {
	if source == "" {
		return nil
	}

	if strings.HasPrefix(strings.TrimSpace(source), "${") {
		c.refuse(path, errors.New("is an expression already; write it without ${ and }"))

		return nil
	}

	compiled, err := compileExpression(source, cel.BoolType)
	if err != nil {
		c.refuse(path, err)

		return nil
	}

	c.note(path, compiled)

	return compiled
}

func (c *compiler) templatesIn(of *command, path string, value *structpb.Value) {
	fields := value.GetStructValue().GetFields()

	for _, key := range slices.Sorted(maps.Keys(fields)) {
		c.templatesIn(of, path+"."+key, fields[key])
	}

	for i, item := range value.GetListValue().GetValues() {
		c.templatesIn(of, fmt.Sprintf("%s[%d]", path, i), item)
	}

	if c.template(of, path, value.GetStringValue()) {
		of.payloadVaries = true
	}
}

// template reports whether text is one.
func (c *compiler) template(of *command, path, text string) bool {
	if !strings.Contains(text, "${") {
		return false
	}

	if c.expressions += strings.Count(text, "${"); c.expressions > maxExpressions {
		c.refuse(path, fmt.Errorf("takes the workflow past %d of ${…}", maxExpressions))

		return true
	}

	compiled, err := compileTemplate(text)
	if err != nil {
		c.refuse(path, err)

		return true
	}

	of.templates[text] = compiled

	for _, e := range compiled.expressions {
		c.note(path, e)
	}

	return true
}

func (c *compiler) note(path string, e *expression) {
	for _, name := range e.steps {
		if !slices.Contains(c.finished, name) {
			c.warnings = append(c.warnings, fmt.Sprintf("%s reads the output of %q, which is not an earlier step", path, name))
		}
	}
}

func (c *compiler) refuse(path string, err error) {
	c.faults = append(c.faults, &apiv1.FieldViolation{Field: path, Message: err.Error()})
}

func (c *compiler) refusal() error {
	if len(c.faults) == 0 {
		return nil
	}

	return apierror.Fields(apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW, c.faults)
}
