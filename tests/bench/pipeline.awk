# Writes a made-up pipeline as CSV: 6 to 30 steps, most of them once for each of 2 to 20 samples,
# with log-normal runtimes. Set `seed`, and `earlier=1` for the same pipeline with each runtime
# scaled by 0.7 to 1.3. It has its own generator, since each awk has another.
function draw() {
    state = state * 48271 % 2147483647
    return state / 2147483647
}

function normal(    radius) {
    radius = sqrt(-2 * log(draw()))
    return radius * cos(6.283185307 * draw())
}

function between(low, high) {
    return low + int(draw() * (high - low + 1))
}

# A step for each sample follows its own sample's job; any other follows them all.
function parents(step, sample,    list, p, parent, i) {
    for (p = 1; p <= parent_count; p++) {
        parent = parent_steps[p]
        for (i = 0; i < width[parent]; i++)
            if (width[step] == 1 || width[parent] == 1 || i == sample)
                list = list (list == "" ? "" : " ") first[parent] + i
    }
    return list
}

BEGIN {
    state = seed * 7919 + 1
    for (i = 0; i < 10; i++)
        draw()
    samples = between(2, 20)
    steps = between(6, 30)
    scale = 5 * exp(3 * draw())
    print "id,name,user,submit,runtime,nodes,after"
    for (step = 1; step <= steps; step++) {
        typical = scale * exp(1.6 * normal())
        width[step] = draw() < 0.75 ? samples : 1
        first[step] = id + 1
        parent_count = 0
        for (parent = step - 1; parent >= 1 && parent >= step - 6; parent--)
            if (draw() < 0.25)
                parent_steps[++parent_count] = parent
        for (sample = 0; sample < width[step]; sample++) {
            runtime = typical * exp(0.4 * normal())
            change = 0.7 + 0.6 * draw()
            printf "%d,step%d,pipeline,0,%d,1,%s\n", ++id, step,
                1 + runtime * (earlier ? change : 1), parents(step, sample)
        }
    }
}
