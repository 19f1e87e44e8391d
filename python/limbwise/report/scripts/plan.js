// The dot that shows, on the plan of the cameras, where the person is.

function startPlan(dot, scene, cursor) {
  cursor.follow((time) => {
    const { points, place } = poseAt(scene.person, scene.joints, time);
    const isInShot = dot.dataset.start <= time && time <= dot.dataset.end;
    dot.setAttribute("visibility", isInShot && points.some(isKnown) ? "visible" : "hidden");
    dot.setAttribute("cx", place[0]);
    dot.setAttribute("cy", place[1]);
  });
}
