"""A heap of words with the least on top, in memory that the caller owns."""

from gbs_dist.engine.jit import Words, inline, inner, unliteral


@inner
def sift_down(heap: Words, count: int, place: int) -> None:
    word = heap[place]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        child += child + 1 < count and heap[child + 1] < heap[child]
        if heap[child] >= word:
            break
        heap[place], place = heap[child], child
    heap[place] = word


@inline
def heapify(heap: Words, count: int) -> None:
    for place in range(count // 2 - 1, -1, -1):
        sift_down(heap, count, place)


@inline
def pop(heap: Words, count: int) -> int:
    """Take the least of that many, which leaves one fewer."""
    least, heap[0] = heap[0], heap[count - 1]
    sift_down(heap, count - 1, unliteral(0))
    return int(least)
