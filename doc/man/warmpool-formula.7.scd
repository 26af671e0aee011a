warmpool-formula(7)

# NAME

warmpool-formula - the autoscale language that sizes warmpool's arrays

# DESCRIPTION

A formula says how many VMs an array should have. The language is that of Azure
Batch, and *warmpoold*(8) evaluates it locally. After an error the last targets
stay.

```
// One VM for each waiting or running node of work, up to 20.
window = TimeInterval_Minute * 2;
demand = $PendingTasks.GetSamplePercent(window) < 70
    ? max(0, $PendingTasks.GetSample(1))
    : avg($PendingTasks.GetSample(window));
$TargetDedicatedNodes = min(ceil(demand), 20);
```

# SYNTAX

Statements are separated by semicolons. One is _name_ = _expression_, or an
expression alone. // starts a comment. Case matters, and a variable lasts for
one evaluation. The limits are 8192 bytes and 100 statements.

The operators are C's arithmetic, comparisons and logic, without %. There is no
*if*: choose with _condition_ ? _a_ : _b_, which evaluates only one branch.

A value is a double, a vector of doubles, a string, a timestamp or an interval.
Intervals are multiples of *TimeInterval_Second*, and likewise of *Minute*,
*Hour*, *Day*, *Week* and *Year*. A timestamp has the members *year*, *month*,
*day*, *weekday* (Monday is 1), *hour*, *minute* and *second*, in UTC.

# VARIABLES

*$TargetDedicatedNodes*
	The dedicated VMs to have. A target starts at its last value, and is cut
	down to a whole number at the end.

*$TargetLowPriorityNodes*
	The most Spot VMs to buy for demand.

*$NodeDeallocationOption*
	What happens to a busy VM above the target. With *taskcompletion*,
	*retaineddata* or no choice, its jobs finish. *requeue* and *terminate* end
	them.

*$CurrentDedicatedNodes*, *$CurrentLowPriorityNodes*, *$TaskSlotsPerNode*
	Read-only: the VMs owned, and 1.

# METRICS

These are sampled every 30 seconds. A task stands for one node of work.

*$RunningTasks*, *$ActiveTasks*, *$PendingTasks*
	Nodes that run a job, further nodes that waiting jobs would fill, and the
	sum of the two.

*$NeededNodes*
	*$PendingTasks*, less the work that *WarmPool.Patience* lets wait. Batch
	does not have it.

*$SucceededTasks*, *$FailedTasks*
	Jobs, by outcome.

*$CPUPercent*
	Mean CPU use, from 0 to 1.

*$PreemptedNodeCount*, *$UsableNodeCount*
	Spot VMs lost and not yet replaced, and VMs that have booted.

A metric is read through its methods. _start_ and _end_ are timestamps, or
intervals that mean so long ago.

*GetSample*(_n_)
	The newest _n_ samples, as a vector.

*GetSample*(_start_ [, _end_] [, _percent_])
	The samples in a window. The formula fails if fewer than _percent_ (70) of
	them exist.

*GetSamplePercent*(_start_ [, _end_])
	The share of them that exist, from 0 to 100.

*Count*(), *HistoryBeginTime*(), *GetSamplePeriod*()
	The number of samples, the time of the oldest, and 30 seconds.

# FUNCTIONS

*avg*, *len*, *max*, *min*, *norm*, *range*, *std*, *sum*
	One number from any mix of doubles and vectors.

*ceil*, *floor*, *round*, *lg*, *ln*, *log*
	Applied to a double, or to each element of a vector.

*vec*(_list_), *val*(_v_, _i_), *percentile*(_v_, _p_)
	A vector; its element _i_, from 0; its element at _p_, from 0 to 100.

*time*(), *time*(_string_)
	The present, or a time such as "2025-03-12T14:30:00Z".

*rand*(), *stop*()
	A random number from 0 to 1; the end of the evaluation.

# SEE ALSO

*warmpool*(1), whose *formula* commands lint, evaluate and replay a formula;
*warmpool.conf*(5)
